import type { WebSocket } from 'ws'
import { CLOSE, pipe } from '../../lib/websockets.ts'
import { parsePublished } from '../published-file.ts'

/** Clients send this to tidy up, as if the browser were theirs. It is a persona's or a crawl's. */
const CLOSE_BROWSER = 'Browser.close'

/** Joins one of the agent's clients to Chrome. A client that closes the browser closes only its own connection. */
export function relayCdp(client: WebSocket, chrome: WebSocket): void {
  const passes = (data: Buffer) => {
    const call = data.includes(CLOSE_BROWSER)
      ? (parsePublished(data) as Record<string, unknown> | undefined)
      : undefined
    if (call?.method !== CLOSE_BROWSER) return true
    client.send(JSON.stringify({ id: call.id, sessionId: call.sessionId, result: {} }))
    client.close(CLOSE.normal)
    return false
  }
  pipe(client, chrome, () => chrome.terminate(), passes)
  pipe(chrome, client, () => client.close(CLOSE.failure))
}
