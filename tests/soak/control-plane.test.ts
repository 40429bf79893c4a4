import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { runOnNode } from '../../testbed/node.ts'
import { RELEASE } from '../../testbed/operator.ts'
import { admin, bed, kubectl, library, read } from '../cluster/bed.ts'
import { onNode, podsOf, processesOf } from '../cluster/faults.ts'
import { extension, keysOf, promptsIn, tasksIn } from '../support/tasks.ts'
import { visitor } from '../support/visitor.ts'

const tasks = tasksIn(kubectl, 'library')
const leader = async () => (await read(RELEASE, 'lease', `${RELEASE}-controller`)).spec.holderIdentity

async function expectRunOnce(name, user) {
  const { phase, sessionId } = await tasks.end(name)
  expect([phase, (await promptsIn(user, sessionId)).filter((text) => text.includes('The task:')).length]).toEqual([
    'Succeeded',
    1,
  ])
}

test('a leader that is frozen is replaced, and changes nothing when it comes back', async () => {
  const user = await admin(library)
  const first = await leader()
  const pod = (await podsOf(kubectl, 'controller')).find(({ metadata }) => first.startsWith(metadata.name))
  const [pid] = await processesOf(bed, pod, 'controller')
  const names = await tasks.add(...Array(4).fill('count 60'))
  await tasks.working(names[0])
  await onNode(bed, 'kill', '-STOP', pid)
  onTestFinished(() => onNode(bed, 'kill', '-CONT', pid))
  for (const name of names) await expectRunOnce(name, user)
  const state = async () => [
    await leader(),
    await tasks.all(),
    (await read('library', 'pod', 'library-agent')).metadata.uid,
  ]
  const before = await state()
  expect(before[0]).not.toBe(first)
  await onNode(bed, 'kill', '-CONT', pid)
  await setTimeout(8000)
  expect(await state()).toEqual(before)
})

test('while the API server is away agents are served and no task is falsely accepted, and all catches up after', async () => {
  const [user, keys] = await Promise.all([admin(library), keysOf(library)])
  const client = extension(library.origin, keys.admin, keys.snapshot)
  const [running] = await tasks.add('count 100')
  await tasks.working(running)
  const pid = await onNode(bed, 'pgrep', '-x', 'kube-apiserver')
  const command = (await onNode(bed, 'cat', `/proc/${pid}/cmdline`)).split('\0').filter(Boolean)
  const program = await onNode(bed, 'readlink', `/proc/${pid}/exe`)
  await onNode(bed, 'kill', '-KILL', pid)
  try {
    for (let second = 0; second < 20; second++, await setTimeout(1000))
      expect((await user.api('/session/status')).status).toBe(200)
    expect((await visitor(library.origin).api('/session')).status).toBe(302)
    expect((await client.submit('count 1')).status).toBe(503)
  } finally {
    await runOnNode(bed, ['setsid', '--fork', program, ...command.slice(1)], {
      stdio: 'ignore',
    })
  }
  // A new API server has no history, so every watch has expired.
  await expect.poll(async () => (await client.submit('count 1')).status, { timeout: 90_000, interval: 1000 }).toBe(201)
  await expectRunOnce(running, user)
  await kubectl.run(['delete', 'pod/library-agent', '--namespace=library'])
  await expect.poll(async () => (await user.api('/session/status')).status, { timeout: 90_000 }).toBe(200)
})

test('a runtime that is deleted and made again takes over its tasks and their sessions', async () => {
  const [running] = await tasks.add('count 100')
  await tasks.working(running)
  await kubectl.run(['delete', 'agentruntime/library', '--namespace=library'])
  const [queued] = await tasks.add('count 1')
  await library.addAgent(library.spec)
  await library.agentReady()
  const user = await admin(library)
  for (const name of [running, queued]) await expectRunOnce(name, user)
})

test('deleted and edited objects are put back', async () => {
  const user = await admin(library)
  await kubectl.run([
    'delete',
    'services,endpointslices,configmaps,networkpolicies,pods',
    '--namespace=library',
    '--selector=agent.archivebox.io/owner',
  ])
  await expect
    .poll(() => user.ask('run abx-agent context'), { timeout: 120_000, interval: 2000 })
    .toContain('observed_at')
  await kubectl.run([
    'patch',
    'service/library-agent-bridge',
    '--namespace=library',
    '--type=merge',
    '--patch={"spec":{"ports":[{"port":1}]}}',
  ])
  await expect
    .poll(() => user.ask('run abx-agent context'), { timeout: 60_000, interval: 2000 })
    .toContain('observed_at')
})
