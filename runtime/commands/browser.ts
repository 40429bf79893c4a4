import { writeSync } from 'node:fs'
import {
  ATTACH_PATH,
  BROWSERS_PATH,
  SAVE_PATH,
  SAVE_TIMEOUT_MS,
  type BrowserList,
  type Selector,
} from '../../lib/browser-protocol.ts'
import type { Attached } from '../browsers/attachments.ts'
import { askBridge, askSupervisor, withQuery } from './ask.ts'
import { attachSocket } from './bridge-connection.ts'

export type BrowserOptions = Omit<Selector, 'current'> & Partial<Record<'current' | 'list' | 'save', true>>

/** What the stock command prints when it has no command to run. */
const SHOWN = /^(ARCHIVEBOX_BROWSER_.*|BU_NAME|ARCHIVEBOX_STAGEHAND_MODULE)$/

/** The caller's environment, with what the launcher set aside. */
function callersEnvironment(): NodeJS.ProcessEnv {
  const entries = Object.entries(process.env).filter(([name, value]) => value || !name.startsWith('ASIDE_NODE_'))
  return Object.fromEntries(entries.map(([name, value]) => [name.replace(/^ASIDE_(?=NODE_)/, ''), value]))
}

/** Gives what to print. With a command, this process becomes that command instead. */
export async function browser(command: string[], { list, save, current, ...named }: BrowserOptions): Promise<string> {
  const selector = { ...named, ...(current && { current: 'true' }) }
  if ((list ?? save) && command.length > 0) throw new Error(`--${list ? 'list' : 'save'} takes no command.`)
  if (list) {
    if (save ?? Object.keys(selector).length > 0) throw new Error('--list takes no other option.')
    return `${JSON.stringify((JSON.parse(await askBridge('GET', BROWSERS_PATH)) as BrowserList).browsers)}\n`
  }
  if (save) return askBridge('POST', withQuery(SAVE_PATH, selector), 2 * SAVE_TIMEOUT_MS)

  const reply = await askSupervisor(attachSocket(process.env), withQuery(ATTACH_PATH, selector))
  const { variables, crashedTabs } = JSON.parse(reply) as Attached
  for (const tab of crashedTabs)
    writeSync(
      2,
      `abx-agent: A tab has crashed, and Stagehand hangs until it is closed. In Harness: close_tab("${tab}")\n`,
    )
  if (command.length > 0) {
    // env(1) searches PATH, and undoes Node's ignoring of SIGPIPE.
    process.execve?.('/usr/bin/env', ['env', '--default-signal', '--', ...command], {
      ...callersEnvironment(),
      ...variables,
    })
  }
  return `${JSON.stringify(Object.fromEntries(Object.entries(variables).filter(([name]) => SHOWN.test(name))))}\n`
}
