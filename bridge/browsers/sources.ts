// Whose browser each one is. The processes that use a browser say so, which spares the database.
import { basename, dirname, join } from 'node:path'
import type { Source } from '../../lib/browser-protocol.ts'
import { allProcesses, commandLineOf, environmentOf } from '../../lib/processes.ts'
import { readPublished } from '../published-file.ts'
import type { PublishedBrowser } from './published.ts'

const CHROME_HOOK = /\/chrome\/on_\w[^/]*$/
const SNAPSHOT_OPTION = '--snapshot-id='

interface Hook {
  /** The session folders whose browser it may be using. */
  folders: string[]
  source: Source
}

function describeHook(pid: number): Hook | undefined {
  const args = commandLineOf(pid)
  if (!args.some((arg) => CHROME_HOOK.test(arg))) return undefined
  const { CRAWL_DIR, SNAP_DIR, ACTIVE_PERSONA } = environmentOf(pid)
  const snapshot = args.findLast((arg) => arg.startsWith(SNAPSHOT_OPTION))?.slice(SNAPSHOT_OPTION.length)
  // A crawl's own hook has the SNAP_DIR of whichever snapshot came first.
  const own = snapshot && SNAP_DIR && join(SNAP_DIR, 'chrome')
  return {
    folders: [own, CRAWL_DIR && join(CRAWL_DIR, 'chrome')].flatMap((folder) => folder || []),
    source: {
      crawl: CRAWL_DIR && basename(CRAWL_DIR),
      snapshot,
      persona_name: ACTIVE_PERSONA || undefined,
      target_id: own && readPublished(join(own, 'target_id.txt'))?.toString().trim(),
    },
  }
}

export class Sources {
  #hooks = new Map<number, Hook>()

  /** A hook whose tab is known is not read again, since its folder may be on slow storage. */
  refresh(): void {
    const hooks = new Map<number, Hook>()
    for (const pid of allProcesses()) {
      const known = this.#hooks.get(pid)
      const hook = known?.source.target_id ? known : describeHook(pid)
      if (hook) hooks.set(pid, hook)
    }
    this.#hooks = hooks
  }

  of({ session_dir, owner_pid }: PublishedBrowser): Source[] {
    if (basename(session_dir) === '.browser')
      return [{ persona: environmentOf(owner_pid).ACTIVE_PERSONA || basename(dirname(session_dir)) }]
    const sources = [...this.#hooks.values()].filter(({ folders }) => folders.includes(session_dir))
    return [...new Map(sources.map(({ source }) => [JSON.stringify(source), source])).values()]
  }
}
