import { setTimeout } from 'node:timers/promises'
import { MOUNT, QUEUE } from '../lib/routes.ts'
import { tasksIn } from '../tests/support/tasks.ts'
import { medianOf, timed } from './timing.ts'

const isOurs = ({ collection }) => collection.name === 'library'
const change = ({ kubectl }, spec) => tasksIn(kubectl, 'library').change('agentruntime', 'library', spec)
const waitFor = ({ kubectl }, object, until) => kubectl.wait('library', object, until)
const accept = ({ client }) => timed(() => client.submit('count 1'), 201)

/** With the steps that the gateway states. Stock states none. */
async function acceptInSteps({ client }) {
  let reply
  const whole = await timed(async () => (reply = await client.submit('count 1')), 201)
  const steps = [...(reply.headers['server-timing'] ?? '').matchAll(/(key|snapshot|store);dur=([\d.]+)/g)]
  return { '': whole, ...Object.fromEntries(steps.map(([, name, time]) => [`: ${name}`, Number(time)])) }
}

/** Stock's process is killed. Ours goes to sleep, and its pod is gone. */
async function stopAgent(side) {
  if (!isOurs(side))
    return side.collection.exec('sh', '-c', 'pkill -f "opencode[^ ]* serve"; sleep 2').catch(() => setTimeout(2000))
  await waitFor(side, 'agentruntime/library', 'jsonpath={.status.state}=Sleeping')
  await waitFor(side, 'pod/library-agent', 'delete')
  await setTimeout(1000)
}

/** Stock starts in about 1 s, or in 3 when its first poll falls between OpenCode's listening and answering. */
const SLEEPY = {
  rounds: 7,
  withLeast: true,
  before: (side) => isOurs(side) && change(side, { idleTimeout: '1s' }),
  async after(side) {
    if (!isOurs(side)) return
    await change(side, { idleTimeout: '0s' })
    await waitFor(side, 'agentruntime/library', 'jsonpath={.status.awakeFor[0]}=NeverSleeps')
  },
}

/** What the measure set off must not run into the other side's turn. */
async function thenSettle(side, measured) {
  const result = await measured
  await side.user.api('/session/status')
  await setTimeout(4000)
  return result
}

async function longQueue(side) {
  const { kubectl, user, client } = side
  await change(side, { maxQueuedTasks: 10_000, budget: { perDay: { tokens: 0 } } })
  await setTimeout(1000)
  const began = performance.now()
  let left = 5000
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      while (left-- > 0) await timed(() => client.submit('count 1'), 201)
    }),
  )
  const figures = {
    ': taking them in|req/s': 5000 / ((performance.now() - began) / 1000),
    ': accepting one more|ms': await medianOf(10, () => accept(side)),
    ": the page's list|ms": await medianOf(10, () => timed(() => user.request(QUEUE))),
  }
  const done = async () => (await user.request(QUEUE)).json().counts.Pending
  await change(side, { budget: null })
  await setTimeout(10_000)
  const before = await done()
  await setTimeout(20_000)
  figures[': running them|a minute'] = (before - (await done())) * 3
  await change(side, { maxQueuedTasks: null, budget: { perDay: { tokens: 0 } } })
  await kubectl.run(['delete', '--raw', '/apis/agent.archivebox.io/v1alpha1/namespaces/library/agenttasks'])
  await change(side, { budget: null })
  return figures
}

export const TASK_MEASURES = [
  // Each has run before the next comes. Each side gets one a second, or one every 6 s, when a key's check has expired.
  {
    name: 'Accepting a task, agent running',
    unit: 'ms',
    rounds: 61,
    measure: (side) => setTimeout(500).then(() => acceptInSteps(side)),
  },
  {
    name: 'Accepting a lone task, agent running',
    unit: 'ms',
    rounds: 11,
    measure: (side) => setTimeout(3000).then(() => acceptInSteps(side)),
  },
  {
    name: 'Accepting a task, agent stopped',
    unit: 'ms',
    ...SLEEPY,
    measure: (side) =>
      thenSettle(
        side,
        stopAgent(side).then(() => accept(side)),
      ),
  },
  {
    name: "From stopped to the entry URL's redirect",
    unit: 'ms',
    ...SLEEPY,
    measure: (side) =>
      thenSettle(
        side,
        stopAgent(side).then(() =>
          timed(
            () =>
              side.user.request(`${MOUNT}/server/${Buffer.from(side.origin + MOUNT).toString('base64url')}/session`),
            302,
          ),
        ),
      ),
  },
  { name: '5,000 queued tasks', on: ['ours'], rounds: 1, measure: longQueue },
]
