import { globSync, readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { send } from '../support/http.ts'
import { tasksIn } from '../support/tasks.ts'
import { admin, bed, kubectl, library } from '../cluster/bed.ts'
import { closePersonas, openPersona, openTab, watch } from '../cluster/live-browsers.ts'
import { runPrometheus } from '../cluster/neighbours.ts'

async function query(expression) {
  const { data } = (
    await send(bed.ports.prometheus, `/api/v1/query?${new URLSearchParams({ query: expression })}`)
  ).json()
  return data.result.map(({ value }) => Number(value[1]))
}

test('every query of both dashboards returns data from a real Prometheus', async () => {
  const tasks = tasksIn(kubectl, 'library')
  onTestFinished(await runPrometheus(kubectl))
  onTestFinished(closePersonas)
  onTestFinished(async () => {
    await tasks.change('agentruntime', 'library', { idleTimeout: '0s' })
    await library.agentReady()
  }, 100_000)
  const user = await admin(library)
  await openPersona('Watched')
  const viewer = await watch(user, await openTab('Watched', 'moving'))
  onTestFinished(viewer.leave)
  await tasks.change('agentruntime', 'library', { idleTimeout: '1s' })
  await expect.poll(() => query('sum(up)')).toEqual([4])
  await kubectl.wait('library', 'agentruntime/library', 'jsonpath={.status.state}=Sleeping')
  await user.newSession()
  await tasks.end((await tasks.add('count 1'))[0])

  const queries = globSync('charts/*/files/dashboards/*.json')
    .flatMap((file) => JSON.parse(readFileSync(file, 'utf8')).panels.flatMap(({ targets }) => targets))
    .map(({ expr }) => expr.replaceAll('$__rate_interval', '5m').replaceAll('$runtime', 'library/library'))
  expect(queries.length).toBeGreaterThan(20)
  const empty = async () =>
    (await Promise.all(queries.map(async (text) => ((await query(text)).some(Number.isFinite) ? [] : text)))).flat()
  await expect.poll(empty, { interval: 1000 }).toEqual([])
  await expect
    .poll(
      async () => (await query('sum(increase(archivebox_agent_task_tokens_total{runtime="library/library"}[5m]))'))[0],
    )
    .toBeGreaterThan(1000)
  expect((await user.request('/metrics')).text).not.toContain('archivebox_agent_')
})
