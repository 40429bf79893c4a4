// Submits tasks while the agent's pod, the controller and the gateway are killed, and checks that none is lost or doubled.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { extension, keysOf, promptsIn, tasksIn } from '../support/tasks.ts'
import { visitor } from '../support/visitor.ts'
import { PASSWORD } from './collections.ts'
import { killProgram } from './faults.ts'

export async function taskStorm({ bed, kubectl, collection, count, rounds, pauseMs }) {
  const keys = await keysOf(collection)
  const client = extension(collection.origin, keys.admin, keys.snapshot)
  const run = randomUUID()

  const killing = (async () => {
    for (let round = 0; round < rounds; round++) {
      for (const program of ['supervisor', 'controller', 'gateway']) {
        await setTimeout(pauseMs)
        await killProgram(bed, kubectl, program, collection)
      }
    }
  })()
  const accepted = new Map()
  for (let number = 0; number < count; number++) {
    const mark = `${run}-${number}.`
    // A client that gets no answer asks again.
    for (let reply; !accepted.has(mark); await setTimeout((rounds * 3 * pauseMs * 0.8) / count)) {
      reply = await client.submit(`${mark}\ncount 20`, { 'idempotency-key': mark }).catch(() => undefined)
      assert.ok([undefined, 201, 503].includes(reply?.status), reply?.text)
      if (reply?.status === 201) accepted.set(mark, reply.json().session_id)
    }
  }
  await killing

  const ours = async () =>
    (await tasksIn(kubectl, collection.name).all()).filter(({ spec }) => spec.prompt.startsWith(run))
  for (
    const deadline = Date.now() + 120_000 + count * 3000;
    (await ours()).some(({ status }) => !status?.completionTime);
    await setTimeout(1000)
  )
    assert.ok(Date.now() < deadline, 'Some tasks never reached a final phase.')
  await kubectl.run(['rollout', 'status', 'deployment', '--namespace=archivebox-agent', '--timeout=300s'])

  const tasks = await ours()
  const user = await visitor(collection.origin).logIn(PASSWORD)
  const sessions = (await user.api('/session?limit=100000'))
    .json()
    .filter(({ time }) => time.created >= Date.parse(tasks.map(({ metadata }) => metadata.creationTimestamp).sort()[0]))
  const prompts = await Promise.all(
    sessions.map(async ({ id }) => (await promptsIn(user, id)).map((text) => ({ id, text }))),
  )
  assert.equal(tasks.length, count)
  for (const [mark, session] of accepted)
    assert.deepEqual(
      prompts
        .flat()
        .filter(({ text }) => text.includes(mark))
        .map(({ id }) => id),
      [session],
    )
  return {
    phases: Object.fromEntries(
      Object.entries(Object.groupBy(tasks, ({ status }) => status.reason)).map(([reason, { length }]) => [
        reason,
        length,
      ]),
    ),
    interruptions: tasks.reduce((sum, { status }) => sum + (status.interruptions ?? 0), 0),
  }
}
