import { EventEmitter, once } from 'node:events'
import type { Dispatcher } from 'undici'
import type { Directory, Site } from '../directory.ts'
import { AgentLink, HOLD_MS } from './agent-link.ts'

/** The link to each collection's current agent pod. */
export class AgentLinks {
  readonly #links = new Map<string, AgentLink>()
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
  async reach({ hostname, uid }: Site): Promise<AgentLink> {
    let deadline: AbortSignal | undefined
    for (;;) {
      const site = this.#directory.sites.get(hostname)
      if (site?.uid !== uid) throw new Error('The runtime has gone.')
      if (site.agent) {
        let link = this.#links.get(hostname)
        if (!link) this.#links.set(hostname, (link = new AgentLink(site.agent, this.#network)))
        return link
      }
      if (site.state === 'Waiting' || site.state === 'Suspended')
        throw new Error(`The agent is not running: ${site.reason}.`)
      await once(this.#changes, 'change', { signal: (deadline ??= AbortSignal.timeout(HOLD_MS)) })
    }
  }

  #dropStale(): void {
    for (const [hostname, { pod, pool }] of this.#links) {
      if (this.#directory.sites.get(hostname)?.agent?.authorization === pod.authorization) continue
      this.#links.delete(hostname)
      // Requests in flight may still finish.
      void pool.close()
    }
  }
}
