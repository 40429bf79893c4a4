// Chrome listens on the loopback of ArchiveBox's pod. A relay listens on the same port of this pod's, so that its URL
// is right on both sides: Stagehand's extension dials it again from inside Chrome.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server } from 'node:http'
import type { Duplex } from 'node:stream'
import { execa } from 'execa'
import { WebSocketServer, type WebSocket } from 'ws'
import { CDP_PATH, MAX_CDP_MESSAGE_BYTES, type Browser } from '../../lib/browser-protocol.ts'
import { CLOSE, dial, pipe } from '../../lib/websockets.ts'
import type { BridgeAddress } from '../commands/bridge-connection.ts'
import { harnessVariables } from './variables.ts'

const LOOPBACK = /^(127\.0\.0\.1|localhost)$/
const STOP_DAEMON_MS = 3000

/** Harness's daemon outlives its scripts, and one whose connection has gone takes 16 s to notice. */
const stopDaemon = (browser: Browser): Promise<unknown> =>
  execa('browser-harness', ['--reload'], { env: harnessVariables(browser), reject: false, timeout: STOP_DAEMON_MS })

export class Relays {
  readonly #bridge: BridgeAddress
  /** By port. */
  readonly #open = new Map<string, { browser: Browser; server: Server; listening: Promise<unknown> }>()
  readonly #handshakes = new WebSocketServer({ noServer: true, maxPayload: MAX_CDP_MESSAGE_BYTES })

  constructor(bridge: BridgeAddress) {
    this.#bridge = bridge
  }

  /** A browser on another machine needs none: its URL works from here as it is. */
  async open(browser: Browser): Promise<void> {
    const { hostname, port } = new URL(browser.cdp_url)
    if (!LOOPBACK.test(hostname)) return
    if (this.#open.get(port)?.browser.id !== browser.id) {
      void this.#close(port)
      const server = createServer((_, response) => response.writeHead(404).end('Use the WebSocket URL as it is.\n'))
      server.on('upgrade', (request, socket, head) => void this.#join(browser, request, socket, head))
      this.#open.set(port, { browser, server, listening: once(server.listen(Number(port), '127.0.0.1'), 'listening') })
    }
    await this.#open.get(port)?.listening.catch((error: unknown) => {
      this.#open.delete(port)
      throw new Error(`Port ${port}, which that browser uses, is taken in the agent's pod. Try again.`, {
        cause: error,
      })
    })
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((port) => this.#close(port)))
  }

  async #close(port: string): Promise<void> {
    const relay = this.#open.get(port)
    this.#open.delete(port)
    relay?.server.close()
    if (relay) await stopDaemon(relay.browser)
  }

  async #join(browser: Browser, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => undefined)
    const { pathname, port } = new URL(browser.cdp_url)
    const options = { headers: { authorization: `Bearer ${this.#bridge.token}` }, maxPayload: MAX_CDP_MESSAGE_BYTES }
    // Another path is that of an earlier browser on this port.
    const url = request.url === pathname && `${this.#bridge.origin}${CDP_PATH}?browser=${browser.id}`
    const bridge = url && (await dial(url, options).catch(() => undefined))
    if (!bridge) return void socket.end('HTTP/1.1 410 That browser has closed\r\nconnection: close\r\n\r\n')
    let client: WebSocket | undefined
    this.#handshakes.handleUpgrade(
      request,
      socket,
      head,
      (accepted) => (client = accepted.on('error', () => undefined)),
    )
    if (!client) return bridge.terminate()
    const joined = client
    bridge.once('close', (code) => {
      const wasLost = joined.readyState === joined.OPEN && code !== CLOSE.normal
      if (wasLost && this.#open.get(port)?.browser.id === browser.id) void this.#close(port)
    })
    pipe(joined, bridge, () => bridge.terminate())
    pipe(bridge, joined, () => joined.close(CLOSE.failure))
  }
}
