import { step } from '../testbed/progress.ts'
import { BROWSER_MEASURES } from './browsers.ts'
import { COMMAND_MEASURES } from './commands.ts'
import { FORWARDING_MEASURES } from './forwarding.ts'
import { LARGE_MEASURES } from './large.ts'
import { startSides } from './sides.ts'
import { TASK_MEASURES } from './tasks.ts'
import { median, quantile } from './timing.ts'

const [bed, ...words] = process.argv.slice(2)
const MEASURES = [...FORWARDING_MEASURES, ...BROWSER_MEASURES, ...TASK_MEASURES, ...LARGE_MEASURES, ...COMMAND_MEASURES]
const show = (value, unit) =>
  value === undefined ? '' : `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`

function printRow(name, unit, figureOf) {
  const [stock, ours, direct] = ['stock', 'ours', 'direct'].map(figureOf)
  const ratio =
    stock === undefined || !ours ? '' : `${(/^(req|MB)\/s$/.test(unit) ? ours / stock : stock / ours).toFixed(1)}x`
  console.log(`| ${name} | ${show(stock, unit)} | ${show(ours, unit)} | ${ratio} | ${show(direct, unit)} |`)
}

const sides = await step('Starting the stock plugin', () => startSides(JSON.parse(bed)))
try {
  console.log('| Measure | Stock | Ours | Ratio | No proxy |\n|---|---|---|---|---|')
  for (const { name, unit, on = ['stock', 'ours'], rounds = 3, withLeast, before, measure, after } of MEASURES) {
    if (words.length > 0 && !words.some((word) => name.toLowerCase().includes(word.toLowerCase()))) continue
    const results = Object.fromEntries(on.map((side) => [side, []]))
    for (const side of on) await before?.(sides[side])
    // The sides take turns, so that a slow minute of the machine's falls on both.
    for (let round = 0; round < rounds; round++) for (const side of on) results[side].push(await measure(sides[side]))
    for (const side of on) await after?.(sides[side])
    // A measure gives one figure, or several by the words to add to its name.
    for (const part of typeof results.ours[0] === 'number' ? [''] : Object.keys(results.ours[0])) {
      const [suffix, own = unit] = part.split('|')
      const figures = (side) =>
        results[side]?.flatMap((result) => (typeof result === 'number' ? result : (result[part] ?? []))) ?? []
      printRow(name + suffix, own, (side) => median(figures(side)))
      if (withLeast && !part) printRow(`${name}, quickest`, own, (side) => quantile(figures(side), 0))
    }
  }
} finally {
  await sides.stop()
}
process.exit()
