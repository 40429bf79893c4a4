import { randomBytes } from 'node:crypto'
import { isFinished, isPending, type AgentTask, type TaskSpec } from '../../crds/agent-task.ts'
import type { Cache } from '../../lib/kubernetes/cache.ts'
import { ignoring, type Kubernetes } from '../../lib/kubernetes/client.ts'
import { AgentTasks } from '../../lib/kubernetes/resources.ts'
import { REQUESTER_ANNOTATION, sessionIdOf, SOURCE_LABEL, tasksOf } from '../../lib/tasks.ts'
import type { Collection } from '../directory.ts'

export interface NewTask {
  /** Makes its name. Asked for twice, it is stored once. */
  token?: string | undefined
  source: 'intake' | 'retry'
  user: string
  spec: Omit<TaskSpec, 'runtime' | 'cancel' | 'timeout'> & { timeout?: string }
}

const TASK_NAME = /^[a-z0-9][-a-z0-9.]{0,252}$/

/** A collection's tasks. Lists come from a watch; one task comes from the API server, since another replica may have just made it. */
export class TaskStore {
  readonly #api: Kubernetes
  readonly #cache: Cache<AgentTask>
  /** By the runtime's uid, creations that are under way. */
  readonly #arriving = new Map<string, number>()

  constructor(api: Kubernetes, cache: Cache<AgentTask>) {
    this.#api = api
    this.#cache = cache
  }

  list({ namespace, runtime }: Collection): AgentTask[] {
    return tasksOf({ namespace, name: runtime }, this.#cache)
  }

  withSession(collection: Collection, id: string): AgentTask | undefined {
    return this.list(collection).find((task) => sessionIdOf(task) === id)
  }

  async get({ namespace, runtime }: Collection, name: string): Promise<AgentTask | undefined> {
    const task = TASK_NAME.test(name) ? await this.#api.get(AgentTasks, { namespace, name }) : undefined
    return task?.spec.runtime === runtime ? task : undefined
  }

  /** Resolves once the task is stored. It has no owner: a runtime that is deleted and made again takes it over. */
  async add(collection: Collection, { token, source, user, spec }: NewTask): Promise<AgentTask | 'queue full'> {
    const { namespace, runtime, uid, maxQueuedTasks } = collection
    const name = `${runtime}-${token ?? randomBytes(6).toString('hex')}`
    const arriving = this.#arriving.get(uid) ?? 0
    if (this.list(collection).filter(isPending).length + arriving >= maxQueuedTasks)
      return (token ? await this.get(collection, name) : undefined) ?? 'queue full'
    const metadata = {
      namespace,
      name,
      labels: { [SOURCE_LABEL]: source },
      annotations: { [REQUESTER_ANNOTATION]: user },
    }
    this.#arriving.set(uid, arriving + 1)
    try {
      const created = await this.#api
        .create(AgentTasks, { metadata, spec: { ...spec, runtime } as TaskSpec })
        .catch(ignoring(409))
      if (created) this.#cache.put(created)
      const task = created ?? (await this.get(collection, name))
      if (!task) throw new Error(`The name ${name} is taken.`)
      return task
    } finally {
      const left = (this.#arriving.get(uid) ?? 1) - 1
      if (left > 0) this.#arriving.set(uid, left)
      else this.#arriving.delete(uid)
    }
  }

  /** A task that has finished stays as it ended. */
  async cancel(task: AgentTask): Promise<AgentTask> {
    return isFinished(task) ? task : this.#api.patch(AgentTasks, task.metadata, { spec: { cancel: true } })
  }
}
