import { EventEmitter, once } from 'node:events'
import type { Dispatcher } from 'undici'
import { currentState, type Collection, type Directory } from '../directory.ts'
import { AgentLink, HOLD_MS } from './agent-link.ts'

/** The link to each collection's current agent pod. */
export class AgentLinks {
  readonly #links = new Map<string, { link: AgentLink; collection: Collection }>()
  readonly #changes = new EventEmitter().setMaxListeners(0)
  readonly #directory: Directory
  readonly #network: Dispatcher

  constructor(directory: Directory, network: Dispatcher) {
    this.#directory = directory
    this.#network = network
    directory.onChange(() => {
      this.#dropStale()
      this.#changes.emit('change')
    })
  }

  /** Waits for an agent that is on its way, and rejects at once for one that is not. */
  async reach(wanted: Collection): Promise<AgentLink> {
    let deadline: AbortSignal | undefined
    for (;;) {
      const known = this.#links.get(wanted.uid)
      if (known) return known.link
      const collection = currentState(this.#directory, wanted)
      if (!collection) throw new Error('The runtime has gone.')
      const { agent, state, reason } = collection
      if (agent) this.#links.set(wanted.uid, { link: new AgentLink(agent, this.#network), collection })
      else if (state === 'Waiting' || state === 'Suspended') throw new Error(`The agent is not running: ${reason}.`)
      else await once(this.#changes, 'change', { signal: (deadline ??= AbortSignal.timeout(HOLD_MS)) })
    }
  }

  #dropStale(): void {
    for (const [uid, { link, collection }] of this.#links) {
      if (currentState(this.#directory, collection)?.agent?.authorization === link.pod.authorization) continue
      this.#links.delete(uid)
      // Requests in flight may still finish.
      void link.pool.close()
    }
  }
}
