// The agent page's view of the tasks. It needs no agent, and wakes none.
import type { FastifyInstance, FastifyRequest } from 'fastify'
import { byArrival, endOf, isFinished, isPending, type AgentTask } from '../../crds/agent-task.ts'
import { QUEUE } from '../../lib/routes.ts'
import { clip } from '../../lib/clip.ts'
import type { Site } from '../directory.ts'
import type { Admission, AdmissionOf } from '../own-requests.ts'
import type { SessionTask, TaskList, TaskView } from '../page/tasks/task-view.ts'
import type { Parts } from '../parts.ts'
import { failure, jsonReply, respond, type OwnReply } from '../replies.ts'
import { NO_SUCH_TASK, queueFull, SUSPENDED } from './task-replies.ts'
import { viewOf } from './task-view.ts'

const SHOWN = 30
const EXCERPT_LENGTH = 400

function excerptOf(task: AgentTask, site: Site): TaskView {
  const view = viewOf(task, site)
  return { ...view, task: clip(view.task, EXCERPT_LENGTH), result: view.result && clip(view.result, EXCERPT_LENGTH) }
}

function listOf(tasks: AgentTask[], site: Site): TaskList {
  const phases = Object.groupBy(tasks.sort(byArrival), ({ status }) => status?.phase ?? 'Pending')
  const { NeedsInput = [], Running = [], Pending = [] } = phases
  const finished = tasks
    .filter(isFinished)
    .sort((a, b) => endOf(a) - endOf(b))
    .slice(-SHOWN)
    .reverse()
  const { day, tokens = 0, cost = 0 } = site.usage ?? {}
  return {
    counts: Object.fromEntries(Object.entries(phases).map(([phase, { length }]) => [phase, length])),
    tasks: [...NeedsInput, ...Running, ...Pending.slice(0, SHOWN), ...finished].map((task) => excerptOf(task, site)),
    today: day && new Date().toISOString().startsWith(day) ? { tokens, cost } : { tokens: 0, cost: 0 },
  }
}

export function addQueueRoutes(app: FastifyInstance, { tasks, log }: Parts, admissionOf: AdmissionOf): void {
  app.get<{ Querystring: { session?: string } }>(QUEUE, (request, reply) => {
    const { site } = admissionOf(request)
    const { session } = request.query
    void reply.header('cache-control', 'no-store')
    if (session === undefined) return listOf(tasks.list(site), site)
    const task = tasks.withSession(site, session)
    const ahead = task ? tasks.list(site).filter((other) => isPending(other) && byArrival(other, task) < 0).length : 0
    return { task: task ? excerptOf(task, site) : null, ahead } satisfies SessionTask
  })

  function addAction(
    name: string,
    act: (task: AgentTask, admission: Admission, request: FastifyRequest) => Promise<OwnReply>,
  ) {
    app.post<{ Params: { id: string } }>(`${QUEUE}/:id/${name}`, async (request, reply) => {
      const admission = admissionOf(request)
      const task = await tasks.get(admission.site, request.params.id)
      const result = task ? await act(task, admission, request) : NO_SUCH_TASK
      respond(reply.hijack().raw, result)
    })
  }

  addAction('cancel', async (task, { site }) => jsonReply(202, viewOf(await tasks.cancel(task), site)))

  addAction('retry', async (task, { site, user: findUser }, request) => {
    if (!isFinished(task)) return failure(409, 'That task has not finished.')
    if (site.suspended) return SUSPENDED
    const { prompt, snapshot, snapshotData, model, timeout, budget } = task.spec
    const user = await findUser()
    const again = await tasks.add(site, {
      source: 'retry',
      user,
      spec: { prompt, snapshot, snapshotData, model, timeout, budget },
    })
    if (again === 'queue full') return queueFull(site)
    log.info(
      { audit: 'task submitted', requestId: request.id, runtime: site.name, user, task: again.metadata.name },
      'a task was retried',
    )
    return jsonReply(201, viewOf(again, site))
  })
}
