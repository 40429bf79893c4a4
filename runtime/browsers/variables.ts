import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { basePersonaOf, personaOf, type Attachment, type Browser } from '../../lib/browser-protocol.ts'

/** A running daemon ignores a changed URL, so each browser has one of its own. */
export const harnessVariables = ({ id, cdp_url }: Browser): Record<string, string> => ({
  BU_CDP_WS: cdp_url,
  BU_CDP_URL: cdp_url,
  BU_NAME: `abx-${id}`,
  BU_BROWSER_ID: '',
  BH_TAB_MARKER: '0',
  BH_RUNTIME_DIR: join(tmpdir(), 'browser-harness', 'daemons'),
  BH_RUNTIME_DIR_SHARED: '1',
})

/** The stock plugin's names. Each is set even when it is empty, so that no inherited value survives. */
export const attachmentVariables = ({ browser, targetId, contextId }: Attachment): Record<string, string> => ({
  ARCHIVEBOX_BROWSER_CDP_URL: browser.cdp_url,
  ARCHIVEBOX_BROWSER_TARGET_ID: targetId,
  ARCHIVEBOX_BROWSER_CONTEXT_ID: contextId,
  ARCHIVEBOX_BROWSER_PROFILE_SCOPE: basePersonaOf(browser) ? 'persona' : 'capture',
  ARCHIVEBOX_PERSONA_NAME: personaOf(browser) ?? '',
  ...harnessVariables(browser),
})
