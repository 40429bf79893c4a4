import { globSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { BRIDGE_REASONS } from '../../controller/runtime/bridge-diagnosis.ts'
import { REASONS } from '../../controller/runtime/outcome.ts'
import { SCHEDULE_REASONS } from '../../controller/schedule/reconcile.ts'
import { TASK_REASONS } from '../../controller/tasks/verdicts.ts'
import { AWAKE_REASONS } from '../../lib/agent-protocol.ts'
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

test.each([
  ['troubleshooting', [...REASONS, ...BRIDGE_REASONS]],
  ['agenttask', Object.keys(TASK_REASONS)],
  ['agentschedule', Object.keys(SCHEDULE_REASONS)],
  ['agentruntime', AWAKE_REASONS],
])('docs/%s.md explains every reason', (page, reasons) => {
  expect(reasons.filter((reason) => !text(`docs/${page}.md`).includes(`\`${reason}\``))).toEqual([])
})
