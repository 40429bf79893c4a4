import { readFile } from 'node:fs/promises'
import { startCluster } from '../testbed/cluster.ts'
import { step } from '../testbed/progress.ts'
import { prepare } from '../tests/cluster/setup.ts'
import { MEASURES } from './measures.ts'
import { startSides } from './sides.ts'

const ROUNDS = 3
const words = process.argv.slice(2)
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
const show = (value, unit) => `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`

const cluster = process.env.TESTBED ? undefined : await step('Starting a private cluster', startCluster)
const bed = cluster ? await prepare(cluster) : JSON.parse(await readFile(process.env.TESTBED, 'utf8'))
const sides = await step('Starting the stock plugin', () => startSides(bed))
try {
  console.log('| Measure | Stock | Ours | Ratio |\n|---|---|---|---|')
  for (const { name, unit, before, measure } of MEASURES) {
    if (words.length > 0 && !words.some((word) => name.toLowerCase().includes(word.toLowerCase()))) continue
    await before?.(sides.ours)
    const results = { stock: [], ours: [] }
    // The sides take turns, so that a slow minute of the machine's falls on both.
    for (let round = 0; round < ROUNDS; round++)
      for (const side in results) results[side].push(await measure(sides[side]))
    const [stock, ours] = [median(results.stock), median(results.ours)]
    const ratio = unit.includes('/s') ? ours / stock : stock / ours
    console.log(`| ${name} | ${show(stock, unit)} | ${show(ours, unit)} | ${ratio.toFixed(1)}x |`)
  }
} finally {
  await sides.stop()
  await cluster?.stop()
}
