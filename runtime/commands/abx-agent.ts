import { Command } from 'commander'
import { CONTEXT_PATH } from '../../lib/bridge-protocol.ts'
import { askBridge, withQuery } from './ask.ts'
import { browser, type BrowserOptions } from './browser.ts'

const program = new Command('abx-agent')
  .description("The agent's own commands for its ArchiveBox collection.")
  .enablePositionalOptions()

/** A reader such as `head` may leave early. */
const print = (text: string): void => void process.stdout.on('error', () => undefined).write(text)

program
  .command('context')
  .description(
    'Print a read-only overview as JSON: crawls and their queues, processes, paths, personas, browsers and load.',
  )
  .option('--crawl <uuid>', 'show this crawl alone, even if it has finished')
  .option('--limit <n>', 'the most entries for each list and each crawl status, from 1 to 100', '20')
  .action(async (options: Record<string, string>) => print(await askBridge('GET', withQuery(CONTEXT_PATH, options))))

program
  .command('browser')
  .description("Run a command that is attached to one of the server's live browsers. No browser is ever launched.")
  .usage('[options] [-- command...]')
  .option('--list', 'print the live browsers, their tabs and whose they are')
  .option('--current', 'the tab that is selected on the agent page')
  .option('--browser <id>', 'a browser from --list')
  .option('--persona <name>', "a persona's own browser")
  .option('--crawl <uuid>', "a running crawl's browser")
  .option('--snapshot <uuid>', "a running snapshot's tab")
  .option('--target <id>', 'a tab of that browser, from --list')
  .option('--save', "save that browser's cookies and storage to its base persona")
  .argument('[command...]', 'what to run; without one, the variables are printed')
  .passThroughOptions()
  .action(async (command: string[], options: BrowserOptions) => print(await browser(command, options)))

program.parseAsync().catch((error: unknown) => program.error(`abx-agent: ${(error as Error).message}`))
