import { once } from 'node:events'
import { get, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { Command } from 'commander'
import { CONTEXT_PATH } from '../../lib/bridge-protocol.ts'
import { readBridgeAddress, unreachable } from './bridge-address.ts'

/** Longer than the bridge waits for a locked database. */
const TIMEOUT_MS = 30_000

const program = new Command('abx-agent').description("The agent's own commands for its ArchiveBox collection.")

async function askBridge(path: string, query: Record<string, string>): Promise<string> {
  const { origin, token } = readBridgeAddress()
  const options = {
    headers: { authorization: `Bearer ${token}` },
    agent: false,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }
  const request = get(`${origin}${path}?${new URLSearchParams(query).toString()}`, options)
  const [response] = (await once(request, 'response').catch((error: unknown) =>
    program.error(`abx-agent: ${unreachable(error as Error)}`),
  )) as [IncomingMessage]
  const body = await text(response)
  return response.statusCode === 200
    ? body
    : program.error(`abx-agent: ${(JSON.parse(body) as { error: string }).error}`)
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
