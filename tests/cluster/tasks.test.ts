import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { extension, keysOf, promptsIn, tasksIn } from '../support/tasks.ts'
import { admin, inAgent, kubectl, library, read } from './bed.ts'
import { useBrowser, visit } from './browser.ts'
import { podUid } from './sleepy.ts'

useBrowser()

const tasks = tasksIn(kubectl, 'library')
const clear = () => kubectl.run(['delete', 'agenttasks,agentschedules', '--all', '--namespace=library'])
const endOf = async (spec) => tasks.end((await tasks.add(spec))[0])
const QUESTION = `tool question ${JSON.stringify({ questions: [{ question: 'Which tide?', header: 'Tide', options: [{ label: 'High', description: 'The high one' }] }] })}`
let user

const busySessions = async () => Object.keys((await user.api('/session/status')).json())
const usage = async () => (await read('library', 'agentruntime', 'library')).status.usage

async function withRuntime(spec) {
  onTestFinished(() =>
    tasks.change('agentruntime', 'library', Object.fromEntries(Object.keys(spec).map((name) => [name, null]))),
  )
  await tasks.change('agentruntime', 'library', spec)
}

beforeAll(async () => {
  await clear()
  user = await admin(library)
})
afterAll(clear)

test('the examples apply, and kubectl is enough to follow a task', async () => {
  await kubectl.run([
    'apply',
    '--namespace=library',
    '-f',
    'examples/agenttask.yaml',
    '-f',
    'examples/agentschedule.yaml',
  ])
  await kubectl.wait('library', 'agenttask/count-failures', 'condition=Succeeded')
  await kubectl.wait('library', 'agentschedule/retry-failures', 'condition=Ready')
  expect(await kubectl.run(['get', 'agenttask/count-failures', '--namespace=library', '-o', 'wide'])).toMatch(
    /library +Succeeded +Completed +1100 +0.0012 +kubectl\S* +http\S+\?session=ses_task/,
  )
})

test('tasks start in order of arrival, two at a time, and /tmp needs no permission', async () => {
  const step = (n) => `run echo +${n} >>/tmp/order; sleep 1.5; touch /tmp/deep-${n}; echo -${n} >>/tmp/order`
  await inAgent(library, 'rm -f /tmp/order')
  const ends = await Promise.all((await tasks.add(...[1, 2, 3, 4, 5].map(step))).map(tasks.end))
  expect(ends.map(({ phase }) => phase)).toEqual(Array(5).fill('Succeeded'))
  const messageIds = ends.map(({ messageId }) => messageId)
  expect(messageIds).toEqual(messageIds.toSorted())
  let running = 0
  const levels = (await inAgent(library, 'cat /tmp/order'))
    .split('\n')
    .map((line) => (running += Math.sign(Number(line))))
  expect(Math.max(...levels)).toBe(2)
})

test('idle is not success: each failure ends as what it is', async () => {
  const specs = [
    'fail 401',
    'fail 400',
    { prompt: 'count 1', model: 'scripted/missing' },
    { prompt: 'count 1', snapshot: 'a'.repeat(32) },
    { prompt: 'count 2000', timeout: '3s' },
  ]
  const ends = await Promise.all((await tasks.add(...specs)).map(tasks.end))
  expect(ends.map(({ phase, reason }) => `${phase} ${reason}`)).toEqual(
    ['ProviderUnauthorized', 'ProviderError', 'UnknownModel', 'SnapshotNotFound', 'TimedOut'].map(
      (reason) => `Failed ${reason}`,
    ),
  )
  expect(await promptsIn(user, ends[2].sessionId)).toHaveLength(1)
  await expect.poll(busySessions).toEqual([])
})

test('with no provider, a task says so and its session has the prompt', async () => {
  const { opencode } = library.spec
  onTestFinished(async () => {
    await tasks.change('agentruntime', 'library', { opencode })
    await expect
      .poll(async () => (await user.api('/config/providers')).text, { timeout: 60_000, interval: 6000 })
      .toContain('scripted')
  })
  const pod = await podUid()
  await tasks.change('agentruntime', 'library', { opencode: null })
  await expect.poll(podUid, { timeout: 60_000, interval: 500 }).not.toBe(pod)
  const { reason, sessionId } = await endOf('count 1')
  expect([reason, await promptsIn(user, sessionId)]).toEqual(['NoProvider', [expect.stringContaining('count 1')]])
})

test("a task from kubectl gets its snapshot's details, and a subagent's tokens count", async () => {
  const { snapshot } = await keysOf(library)
  const { sessionId, tokens } = await endOf({
    snapshot: snapshot.toUpperCase(),
    prompt: 'tool task {"description":"Help","prompt":"count 1","subagent_type":"general"}',
  })
  expect(await promptsIn(user, sessionId)).toEqual([expect.stringContaining('"title":"Tide tables of library"')])
  expect(tokens).toBe(3300)
})

test('a task that needs input does not block the queue, and ends by the answer, a refusal or its timeout', async () => {
  const names = await tasks.add(QUESTION, 'read /etc/hostname', { prompt: QUESTION, timeout: '6s' }, 'count 1')
  const [asking, requesting] = await Promise.all(
    names.slice(0, 2).map((name) => tasks.reaches(name, ({ phase }) => phase === 'NeedsInput')),
  )
  expect([asking.reason, requesting.reason, (await tasks.end(names[3])).phase]).toEqual([
    'Question',
    'Permission',
    'Succeeded',
  ])
  await user.api(`/permission/${(await user.api('/permission')).json()[0].id}/reply`, { json: { reply: 'reject' } })
  expect((await tasks.end(names[1])).reason).toBe('InputRejected')
  expect(await tasks.end(names[2])).toMatchObject({
    reason: 'TimedOut',
    message: expect.stringContaining('Nobody answered'),
  })

  const { page, app, dismiss } = await visit(library)
  await dismiss()
  await page.getByRole('button', { name: 'Tasks: 1 waiting for you' }).click()
  await page.screenshot({ path: 'test-results/tasks.png' })
  await page.getByRole('article').filter({ hasText: 'Needs input' }).getByRole('link').click()
  await app.getByRole('radio', { name: 'High' }).click()
  await app.getByRole('button', { name: 'Submit' }).click()
  expect((await tasks.end(names[0])).result).toContain('High')
})

test.each([
  ['a change of configuration', () => user.api('/global/dispose', { method: 'POST' })],
  ['the death of OpenCode', () => inAgent(library, 'pkill -KILL -x opencode')],
])('after %s, tasks go on in their sessions, and no prompt is sent twice', async (_, interrupt) => {
  const [counting, asking] = await tasks.add('count 80', QUESTION)
  await Promise.all([tasks.working(counting), tasks.reaches(asking, ({ phase }) => phase === 'NeedsInput')])
  await interrupt()
  const { phase, sessionId, result } = await tasks.end(counting)
  expect([phase, result]).toEqual(['Succeeded', expect.stringMatching(/79 80$/)])
  expect(await promptsIn(user, sessionId)).toEqual([
    expect.stringContaining('count 80'),
    expect.stringContaining('interrupted (time 1)'),
  ])
  await tasks.reaches(asking, ({ phase, interruptions }) => phase === 'NeedsInput' && interruptions === 1)
  await clear()
})

test.each([
  ["a person's abort", (_, session) => user.api(`/session/${session}/abort`, { method: 'POST' }), 'Cancelled'],
  ['spec.cancel', (name) => tasks.change('agenttask', name, { cancel: true }), 'Cancelled'],
  ['deletion', (name) => kubectl.run(['delete', 'agenttask', name, '--namespace=library'])],
])('%s stops a task and its session', async (_, stop, phase) => {
  const [name] = await tasks.add('count 2000')
  const { sessionId } = await tasks.working(name)
  await stop(name, sessionId)
  if (phase) expect((await tasks.end(name)).phase).toBe(phase)
  await expect.poll(async () => (await usage()).sessions).toEqual([])
  expect([await busySessions(), (await promptsIn(user, sessionId)).length]).toEqual([[], 1])
})

test("a task stops at its own budget, or the runtime's for each task", async () => {
  await withRuntime({ budget: { perTask: { tokens: 12_000 } } })
  const ends = await Promise.all(
    (await tasks.add({ prompt: 'loop 200', budget: { cost: 0.002 } }, 'loop 200')).map(tasks.end),
  )
  expect(ends.map(({ reason, message }) => [reason, /\$0.002|12000 tokens/.exec(message)?.[0]])).toEqual([
    ['BudgetExceeded', '$0.002'],
    ['BudgetExceeded', '12000 tokens'],
  ])
  await expect.poll(busySessions).toEqual([])
})

test("the day's budget stops what runs and holds the queue, and neither expiry nor a restart resets it", async () => {
  await expect.poll(async () => (await usage()).sessions).toEqual([])
  await withRuntime({ budget: { perDay: { tokens: (await usage()).tokens + 3000 } }, maxConcurrentTasks: 1 })
  const [spender, waiter] = await tasks.add('loop 200', 'count 1')
  expect((await tasks.end(spender)).reason).toBe('DailyBudgetExceeded')
  await expect.poll(async () => (await usage()).sessions).toEqual([])
  const spent = await usage()
  await kubectl.run(['delete', 'agenttask', spender, '--namespace=library'])
  await kubectl.run([
    'delete',
    'pod',
    '--namespace=archivebox-agent',
    '--selector=app.kubernetes.io/component=controller',
  ])
  const [later] = await tasks.add('count 1')
  for (const name of [later, waiter]) await tasks.reaches(name, ({ reason }) => reason === 'DailyBudgetSpent')
  expect(await usage()).toEqual(spent)
  await tasks.change('agentruntime', 'library', { budget: null })
  expect((await tasks.end(waiter)).phase).toBe('Succeeded')
})

test('session_url shows a queued task at once and then its session; the list cancels and retries; only intake tasks expire', async () => {
  await clear()
  await withRuntime({ maxConcurrentTasks: 1, taskHistory: { maxCount: 1 } })
  const keys = await keysOf(library)
  const [blocker] = await tasks.add('count 2001')
  const { session_url, session_id } = (
    await extension(library.origin, keys.admin, keys.snapshot).submit('run echo opened-$((1+1))')
  ).json()
  const { page, app, dismiss } = await visit(library)
  await dismiss()
  await page.goto(session_url)
  await page.getByText('This task is queued, and is next.').waitFor()
  await page.screenshot({ path: 'test-results/queued-task.png' })
  await page.getByRole('button', { name: /^Tasks/ }).click()
  const list = page.getByRole('region', { name: 'Tasks' })
  await list.getByRole('article', { name: 'count 2001' }).getByRole('button', { name: 'Cancel' }).click()
  await app.getByText('opened-2').last().waitFor()
  const done = list.getByRole('article').filter({ hasText: 'Done' })
  expect(await done.innerText()).toMatch(/opened-2[^]*2,200 tokens, \$0.0024/)
  await done.getByRole('button', { name: 'Retry' }).click()
  const left = async () =>
    (await tasks.all()).map(({ metadata, status }) => [
      metadata.labels?.['agent.archivebox.io/source'] ?? metadata.name,
      status?.phase,
      status?.requestedBy,
    ])
  await expect.poll(left).toEqual([
    ['retry', 'Succeeded', 'admin'],
    [blocker, 'Cancelled', expect.stringContaining('kubectl')],
  ])
  expect(await promptsIn(user, session_id)).toHaveLength(1)
})
