import { globSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { BRIDGE_REASONS } from '../../controller/runtime/bridge-diagnosis.ts'
import { REASONS } from '../../controller/runtime/outcome.ts'
import { kubectl } from './world.ts'

const text = (path) => readFileSync(path, 'utf8')
const manifests = [
  ...globSync('examples/*.yaml').map((path) => [path, text(path)]),
  ...globSync(['README.md', 'docs/*.md']).flatMap((path) =>
    [...text(path).matchAll(/```yaml\n(apiVersion[^]*?)```/g)].map(([, yaml]) => [path, yaml]),
  ),
]

test.each(manifests)('the API server takes the manifest in %s', async (_, yaml) => {
  expect(await kubectl.run(['apply', '--dry-run=server', '--filename=-'], yaml)).toContain('created')
})

test('every reason has a row in the troubleshooting page', () => {
  expect(
    [...REASONS, ...BRIDGE_REASONS].filter((reason) => !text('docs/troubleshooting.md').includes(`\`${reason}\``)),
  ).toEqual([])
})
