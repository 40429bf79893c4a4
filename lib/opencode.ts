import type { Dispatcher } from 'undici'
import type { z } from 'zod'
import type { AgentPod } from './agent-pod.ts'
import { readJson } from './bounded-json.ts'

/** A message may hold a screenshot or two. */
const MAX_REPLY_BYTES = 16 * 1024 * 1024

/** Calls in OpenCode's API. The pod is not trusted, so each reply is bounded and checked. */
export class OpenCode {
  readonly #network: Dispatcher
  readonly #pod: AgentPod
  readonly #timeoutMs: number

  constructor(network: Dispatcher, pod: AgentPod, timeoutMs: number) {
    this.#network = network
    this.#pod = pod
    this.#timeoutMs = timeoutMs
  }

  async read<T>(schema: z.ZodType<T>, path: string, method = 'GET', body?: object): Promise<T> {
    return schema.parse(await readJson(await this.#send(method, path, body), MAX_REPLY_BYTES))
  }

  /** Undefined for a 404. */
  async find<T>(schema: z.ZodType<T>, path: string): Promise<T | undefined> {
    const reply = await this.#send('GET', path)
    if (reply.statusCode !== 404) return schema.parse(await readJson(reply, MAX_REPLY_BYTES))
    await reply.body.dump()
    return undefined
  }

  async change(method: string, path: string, body: object = {}): Promise<void> {
    const reply = await this.#send(method, path, body)
    await reply.body.dump()
    if (reply.statusCode >= 300) throw new Error(`OpenCode answered ${method} ${path} with status ${reply.statusCode}.`)
  }

  #send(method: string, path: string, body?: object): Promise<Dispatcher.ResponseData> {
    const { openCode: origin, authorization } = this.#pod
    const headers = { authorization, 'content-type': 'application/json' }
    const signal = AbortSignal.timeout(this.#timeoutMs)
    return this.#network.request({ origin, method, path, headers, body: body && JSON.stringify(body), signal })
  }
}
