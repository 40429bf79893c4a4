import { once } from 'node:events'
import { request } from 'node:http'
import { request as secureRequest } from 'node:https'
import { createServer } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { createParser } from 'eventsource-parser'
import { WebSocket } from 'ws'

const SELF_SIGNED = { rejectUnauthorized: false }

/** A port alone is on loopback. */
const addressOf = (port) => (typeof port === 'number' ? { host: '127.0.0.1', port } : port)

/** Starts a request exactly as given: no path is normalised and no header is added. */
export function begin(port, path, { method = 'GET', headers = {}, tls = false } = {}) {
  const options = { ...addressOf(port), path, method, headers, agent: false }
  const outgoing = tls ? secureRequest({ ...options, ...SELF_SIGNED }) : request(options)
  const response = once(outgoing, 'response').then(([incoming]) => incoming)
  return { outgoing, response }
}

export async function send(port, path, { body, json, ...options } = {}) {
  const headers = { ...(json && { 'content-type': 'application/json' }), ...options.headers }
  const method = options.method ?? (json || body ? 'POST' : 'GET')
  const { outgoing, response } = begin(port, path, { method, headers, tls: options.tls })
  outgoing.end(json ? JSON.stringify(json) : body)
  const incoming = await response
  const bytes = await buffer(incoming)
  return {
    status: incoming.statusCode,
    headers: incoming.headers,
    bytes,
    text: bytes.toString(),
    json: () => JSON.parse(bytes.toString()),
  }
}

export async function openEvents(port, path, headers, { tls } = {}) {
  const { outgoing, response } = begin(port, path, { headers, tls })
  outgoing.end()
  const incoming = await response
  const stream = {
    status: incoming.statusCode,
    headers: incoming.headers,
    events: [],
    closed: false,
    close: () => outgoing.destroy(),
  }
  const parser = createParser({ onEvent: (event) => stream.events.push(event) })
  incoming.setEncoding('utf8').on('data', (text) => parser.feed(text))
  incoming.on('error', () => {}).on('close', () => (stream.closed = true))
  return stream
}

/** Resolves to the open socket, or to `{ refused: status }`. */
export function openSocket(port, path, headers, { protocols = [], tls } = {}) {
  const socket = new WebSocket(
    `${tls ? 'wss' : 'ws'}://${addressOf(port).host}:${addressOf(port).port}${path}`,
    protocols,
    {
      headers,
      ...SELF_SIGNED,
    },
  )
  const messages = []
  socket.on('message', (data, binary) => messages.push(binary ? data : data.toString()))
  const closed = new Promise((resolve) =>
    socket.on('close', (code, reason) => resolve({ code, reason: reason.toString() })),
  )
  return new Promise((resolve, reject) => {
    socket.on('open', () => resolve({ socket, messages, closed })).on('error', reject)
    socket.on('unexpected-response', (outgoing, incoming) => {
      resolve({ refused: incoming.statusCode })
      outgoing.destroy()
    })
  })
}

export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server.address().port
}

export async function freePort() {
  const server = createServer()
  const port = await listen(server)
  await once(server.close(), 'close')
  return port
}
