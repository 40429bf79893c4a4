import { EventEmitter, once } from 'node:events'
import type { Dispatcher } from 'undici'
import type { Use } from '../../lib/agent-protocol.ts'
import type { Metrics } from '../../lib/metrics.ts'
import { currentState, isStopped, type Collection, type Directory } from '../directory.ts'
import { AgentLink, HOLD_MS } from './agent-link.ts'

/** For one collection. A first visit makes about forty requests. */
export const MAX_HELD = 500
const RETRY_MS = 500
const WAKE_SECONDS = [1, 2, 3, 5, 10, 30, 60]

/** The link to each collection's current agent pod. */
export class AgentLinks {
  readonly #links = new Map<string, { link: AgentLink; collection: Collection }>()
  readonly #waits = new Map<string, { link: Promise<AgentLink>; held: number }>()
  readonly #directory: Directory
  readonly #network: Dispatcher
  readonly #wakeTime
  readonly #changes = new EventEmitter().setMaxListeners(0)

  constructor(directory: Directory, network: Dispatcher, metrics: Metrics) {
    this.#directory = directory
    this.#network = network
    this.#wakeTime = metrics.seconds(
      'wake_duration_seconds',
      'Time from a request to a sleeping agent until it serves.',
      [],
      WAKE_SECONDS,
    )
    directory.onChange(() => {
      this.#dropStale()
      this.#changes.emit('change')
    })
  }

  /** The link to the pod that runs now, if one does. Throws where none is coming. It wakes nothing. */
  current(wanted: Collection): AgentLink | undefined {
    const known = this.#links.get(wanted.uid)
    if (known) return known.link
    const collection = currentState(this.#directory, wanted)
    if (!collection) throw new Error('The runtime has gone.')
    const { agent, reason } = collection
    if (!agent && isStopped(collection)) throw new Error(`The agent is not running: ${reason}.`)
    const link = agent && new AgentLink(agent, this.#network)
    if (link) this.#links.set(wanted.uid, { link, collection })
    return link
  }

  /** A link with a lease. Wakes an agent that sleeps, waits for one that is on its way, and rejects for any other. */
  async reach(collection: Collection, use: Use): Promise<AgentLink> {
    const link = this.current(collection)
    if (link?.hasLease(use)) return link
    const wait = this.#waits.get(collection.uid) ?? {
      link: this.#await(collection, use).finally(() => this.#waits.delete(collection.uid)),
      held: 0,
    }
    this.#waits.set(collection.uid, wait)
    if (++wait.held > MAX_HELD) throw new Error(`Over ${MAX_HELD} requests are waiting for the agent.`)
    return wait.link
  }

  /** Resolves at the directory's next change, or after this long. */
  async changed(withinMs: number): Promise<void> {
    await once(this.#changes, 'change', { signal: AbortSignal.timeout(withinMs) }).catch(() => undefined)
  }

  async #await(wanted: Collection, use: Use): Promise<AgentLink> {
    const began = performance.now()
    let wokenAt = -Infinity
    while (performance.now() - began < HOLD_MS) {
      const link = this.current(wanted)
      if (link && (await link.lease(use))) {
        if (wokenAt > -Infinity) this.#wakeTime.observe((performance.now() - began) / 1000)
        return link
      }
      const change = this.changed(RETRY_MS)
      if (currentState(this.#directory, wanted)?.isAsleep && performance.now() - wokenAt > RETRY_MS) {
        wokenAt = performance.now()
        // An API server that is away may be back before the deadline.
        await this.#directory.wake(wanted).catch(() => undefined)
      }
      await change
    }
    throw new Error(`The agent did not start within ${HOLD_MS / 1000} s.`)
  }

  #dropStale(): void {
    for (const [uid, { link, collection }] of this.#links) {
      if (currentState(this.#directory, collection)?.agent?.authorization === link.pod.authorization) continue
      this.#links.delete(uid)
      link.close()
    }
  }
}
