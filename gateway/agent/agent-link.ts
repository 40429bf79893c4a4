import { setTimeout } from 'node:timers/promises'
import { buildConnector, Pool, type Dispatcher } from 'undici'
import { askSupervisor } from '../../lib/agent-protocol.ts'
import type { AgentPod } from '../directory.ts'

/** How long a request waits for an agent that is starting. */
export const HOLD_MS = 30_000
const POLL_MS = 50
const connect = buildConnector({ timeout: 5000, keepAliveInitialDelay: 15_000 })

/**
 * The connections to one agent pod. Each is opened only after the pod's supervisor has said that OpenCode serves:
 * OpenCode never answers what it receives just after it starts, and the address may be another pod's by now.
 */
export class AgentLink {
  readonly pod: AgentPod
  readonly pool: Pool
  readonly #network: Dispatcher
  #asking: Promise<void> | undefined

  constructor(pod: AgentPod, network: Dispatcher) {
    this.pod = pod
    this.#network = network
    this.pool = new Pool(pod.openCode, {
      connect: (options, callback) => {
        this.ready().then(
          () => connect(options, callback),
          (error: unknown) => callback(error as Error, null),
        )
      },
    })
  }

  /** Resolves once OpenCode serves. Callers that overlap share one wait. */
  ready(): Promise<void> {
    return (this.#asking ??= this.#waitUntilReady().finally(() => (this.#asking = undefined)))
  }

  async #waitUntilReady(): Promise<void> {
    const deadline = performance.now() + HOLD_MS
    for (;;) {
      const { health } = (await askSupervisor(this.#network, this.pod.supervisor, this.pod.uid)) ?? {}
      if (health === 'Ready') return
      const worthWaiting = (health ?? 'Starting') === 'Starting' && !this.pool.closed && performance.now() < deadline
      if (!worthWaiting) throw new Error(`The agent is not ready: ${health ?? 'no answer'}.`)
      await setTimeout(POLL_MS)
    }
  }
}
