import { once } from 'node:events'
import { request, type IncomingMessage, type RequestOptions } from 'node:http'
import { text } from 'node:stream/consumers'
import { connectToBridge, unreachable } from './bridge-connection.ts'

/** Longer than the bridge waits for a locked database. */
const TIMEOUT_MS = 30_000

export const withQuery = (path: string, query: Record<string, string>): string =>
  `${path}?${new URLSearchParams(query).toString()}`

interface Reply {
  status: number | undefined
  body: string
}

async function send(options: RequestOptions, timeoutMs = TIMEOUT_MS): Promise<Reply> {
  const outgoing = request({ ...options, signal: AbortSignal.timeout(timeoutMs) }).end()
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage]
  return { status: response.statusCode, body: await text(response) }
}

function bodyOf({ status, body }: Reply): string {
  if (status !== 200) throw new Error((JSON.parse(body) as { error: string }).error)
  return body
}

/** Gives the reply's text, or throws an error for the agent to read. */
export const askBridge = (method: string, path: string, timeoutMs?: number): Promise<string> =>
  connectToBridge()
    .then(({ options }) => send({ ...options, method, path }, timeoutMs))
    .then(bodyOf, (error: unknown) => {
      throw new Error(unreachable(error))
    })

/** It asks the bridge in turn, and so gets longer. */
export const askSupervisor = (socketPath: string, path: string): Promise<string> =>
  send({ socketPath, method: 'POST', path }, 2 * TIMEOUT_MS).then(bodyOf)
