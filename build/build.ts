// node build/build.ts [operator] [runtime]: writes what each image holds into dist/. With no name, both.
import { mkdir, rm } from 'node:fs/promises'
import { buildOperator } from './operator.ts'
import { buildRuntime } from './runtime.ts'

const targets = new Map([
  ['operator', buildOperator],
  ['runtime', buildRuntime],
])
const names = process.argv.slice(2)

for (const name of names.length > 0 ? names : targets.keys()) {
  const build = targets.get(name)
  if (!build) throw new Error(`There is no target "${name}". The targets are ${[...targets.keys()].join(' and ')}.`)
  const folder = `dist/${name}`
  await rm(folder, { recursive: true, force: true })
  await mkdir(folder, { recursive: true })
  await build(folder)
}
