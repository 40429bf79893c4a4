/** Announces a slow step, and says how long it took. */
export async function step<T>(title: string, work: () => Promise<T>): Promise<T> {
  const began = performance.now()
  console.error(`==> ${title}`)
  const result = await work()
  console.error(`    done in ${Math.round((performance.now() - began) / 1000)} s: ${title}`)
  return result
}
