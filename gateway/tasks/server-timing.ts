import type { ServerResponse } from 'node:http'

/** Takes a step, and states its time in the reply's Server-Timing header. */
export async function timed<T>(response: ServerResponse, name: string, step: () => Promise<T>): Promise<T> {
  const began = performance.now()
  const result = await step()
  response.appendHeader('server-timing', `${name};dur=${(performance.now() - began).toFixed(2)}`)
  return result
}
