import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { personaOf, SAVE_TIMEOUT_MS, type Browser, type SavedState } from '../../lib/browser-protocol.ts'
import type { ArchiveBoxServer } from '../archivebox-server.ts'
import { Refusal } from '../refusal.ts'

/** ArchiveBox has this as a function, and not as a command. The lock keeps a crawl from forking a half-written file. */
const SCRIPT = `
import json, os
from archivebox.personas.importers import export_browser_state
from archivebox.personas.models import Persona
persona = Persona.find_named(os.environ['SAVE_TO_PERSONA'])
if not persona: raise SystemExit('the persona has been deleted')
with persona.lock_runtime_for_crawl():
    for attempt in range(3):  # A tab that closes meanwhile fails the export.
        saved, state, why = export_browser_state(cdp_url=os.environ['SAVE_FROM_URL'],
            cookies_output_file=persona.path / 'cookies.txt', auth_output_file=persona.path / 'auth.json')
        if saved or 'timed out' in why: break
if not saved: raise SystemExit(why)
print(json.dumps({'persona': persona.name, **{key: len(state.get(key, [])) for key in ('cookies', 'origins')}}))`

/** Merges a browser's cookies and storage into its base persona, from which later crawls take them. */
export async function saveState(
  { python, program, env, dataDir }: ArchiveBoxServer,
  browser: Browser,
): Promise<SavedState> {
  const persona = personaOf(browser)
  if (!persona) throw new Refusal('That browser has no persona to save to.')
  const { stdout } = await promisify(execFile)(python, [program, 'shell', '-c', SCRIPT], {
    cwd: dataDir,
    env: { ...env, SAVE_TO_PERSONA: persona, SAVE_FROM_URL: browser.cdp_url },
    timeout: SAVE_TIMEOUT_MS,
  }).catch((error: unknown) => {
    const why = (error as { stderr?: string }).stderr?.trim().split('\n').at(-1)
    throw new Refusal(`ArchiveBox could not save the state of "${persona}": ${why || 'it took too long'}`)
  })
  return JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as SavedState
}
