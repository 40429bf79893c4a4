import { once } from 'node:events'
import { get, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { Command } from 'commander'
import { CONTEXT_PATH } from '../../lib/bridge-protocol.ts'
import { connectToBridge, unreachable } from './bridge-connection.ts'

/** Longer than the bridge waits for a locked database. */
const TIMEOUT_MS = 30_000

const program = new Command('abx-agent').description("The agent's own commands for its ArchiveBox collection.")

async function request(path: string): Promise<{ status: number | undefined; body: string }> {
  const { origin, options } = await connectToBridge()
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  const [response] = (await once(get(origin + path, { ...options, signal }), 'response')) as [IncomingMessage]
  return { status: response.statusCode, body: await text(response) }
}

async function askBridge(path: string, query: Record<string, string>): Promise<string> {
  const fail = (message: string) => program.error(`abx-agent: ${message}`)
  const { status, body } = await request(`${path}?${new URLSearchParams(query).toString()}`).catch((error: unknown) =>
    fail(unreachable(error)),
  )
  return status === 200 ? body : fail((JSON.parse(body) as { error: string }).error)
}

program
  .command('context')
  .description(
    'Print a read-only overview as JSON: crawls and their queues, processes, paths, personas, browsers and load.',
  )
  .option('--crawl <uuid>', 'show this crawl alone, even if it has finished')
  .option('--limit <n>', 'the most entries for each list and each crawl status, from 1 to 100', '20')
  .action(async (options: Record<string, string>) => {
    // A reader such as `head` may leave early.
    process.stdout.on('error', () => undefined).write(await askBridge(CONTEXT_PATH, options))
  })

void program.parseAsync()
