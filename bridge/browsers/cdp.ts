import type { WebSocket } from 'ws'
import { MAX_CDP_MESSAGE_BYTES, type Browser } from '../../lib/browser-protocol.ts'
import { dial } from '../../lib/websockets.ts'
import { Refusal } from '../refusal.ts'

const TIMEOUT_MS = 10_000

interface Reply {
  id?: number
  result?: unknown
  error?: { message: string }
}

/** The URL has an id of that one launch, so it never reaches a later Chrome on the same port. */
export const dialChrome = ({ cdp_url }: Browser): Promise<WebSocket> =>
  dial(cdp_url, { maxPayload: MAX_CDP_MESSAGE_BYTES }).catch(() => {
    throw new Refusal('That browser has closed, or does not answer.')
  })

/** Calls in Chrome's protocol, for the few things that the bridge does there itself. */
export class Cdp {
  readonly socket: WebSocket
  readonly #waiting = new Map<number | undefined, (reply: Reply) => void>()
  #lastId = 0

  constructor(socket: WebSocket) {
    this.socket = socket
    socket.on('message', (data: Buffer) => {
      const reply = JSON.parse(data.toString()) as Reply
      this.#waiting.get(reply.id)?.(reply)
    })
    socket.once('close', () => this.#waiting.forEach((settle) => settle({ error: { message: 'it has closed' } })))
    socket.resume()
  }

  static async callOnce<Result>(browser: Browser, method: string, params: object): Promise<Result> {
    const cdp = new Cdp(await dialChrome(browser))
    return cdp.call<Result>(method, params).finally(() => cdp.socket.close())
  }

  async call<Result>(method: string, params: object, sessionId?: string): Promise<Result> {
    const id = ++this.#lastId
    const { promise, resolve } = Promise.withResolvers<Reply>()
    const timer = setTimeout(resolve, TIMEOUT_MS, { error: { message: 'no answer' } })
    this.#waiting.set(id, resolve)
    this.socket.send(JSON.stringify({ id, method, params, sessionId }), (error) => error && resolve({ error }))
    const { result, error } = await promise
    clearTimeout(timer)
    this.#waiting.delete(id)
    if (error) throw new Refusal(`Chrome did not carry out ${method}: ${error.message}.`)
    return result as Result
  }
}
