import type { Kubernetes } from './kubernetes/client.ts'
import { AgentRuntimes, type Reference } from './kubernetes/resources.ts'

/** The controller starts no pod while `status.sleep` is there, and writes that only when a pod goes to sleep. */
export const wake = (api: Kubernetes, runtime: Reference): Promise<unknown> =>
  api.patch(AgentRuntimes, runtime, { status: { sleep: null } }, '/status')
