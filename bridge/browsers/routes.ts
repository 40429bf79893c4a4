import {
  ATTACH_PATH,
  basePersonaOf,
  BROWSERS_PATH,
  CDP_PATH,
  CONTROL_PATH,
  FIRST_RELEASE_WITH_TABS,
  PREVIEW_PATH,
  publishesTabs,
  SAVE_PATH,
  SELECT_PATH,
  type Attachment,
  type Selector,
} from '../../lib/browser-protocol.ts'
import { NewestFrame } from '../../lib/newest-frame.ts'
import { CLOSE } from '../../lib/websockets.ts'
import { versionOf } from '../archivebox-server.ts'
import { Refusal } from '../refusal.ts'
import type { Routes } from '../routes.ts'
import { AttachedTab } from './attached-tab.ts'
import { Cdp, dialChrome } from './cdp.ts'
import { choose, type Choice } from './choose.ts'
import { control } from './control.ts'
import type { Inventory } from './inventory.ts'
import { Previews } from './preview.ts'
import { relayCdp } from './relay.ts'
import { saveState } from './save-state.ts'

function tabOf({ targetId }: Choice): string {
  if (!targetId) throw new Refusal('That takes a tab.')
  return targetId
}

/** A person's input or saved state would end up in the archive, or come from a page that nobody chose. */
function assertPersona({ browser }: Choice): void {
  if (!basePersonaOf(browser)) throw new Refusal("That is a capture's browser. Only a persona's can be taken over.")
}

export function browserRoutes(inventory: Inventory): Routes {
  const previews = new Previews()

  async function chosen(selector: Selector) {
    const survey = await inventory.readAfresh()
    const version = await versionOf(survey.server)
    if (!publishesTabs(version))
      throw new Refusal(
        `ArchiveBox ${version} does not publish its browsers. That takes ${FIRST_RELEASE_WITH_TABS} or later.`,
      )
    return { ...choose(survey, selector), survey }
  }

  return {
    calls: {
      [BROWSERS_PATH]: async () => (await inventory.read()).json,

      async [SELECT_PATH](selector) {
        const choice = await chosen(selector)
        const targetId = tabOf(choice)
        await Cdp.callOnce(choice.browser, 'Target.activateTarget', { targetId })
        await inventory.select(choice.survey, { id: choice.browser.id, target_id: targetId })
        return { ok: true }
      },

      async [ATTACH_PATH](selector): Promise<Attachment> {
        const { browser, targetId, survey } = await chosen(selector)
        const { targetInfo } = await Cdp.callOnce<{ targetInfo: { browserContextId?: string } }>(
          browser,
          'Target.getTargetInfo',
          { targetId },
        )
        // The panel follows the agent, but keeps its tab when the agent names only that tab's browser.
        if (targetId ?? survey.selected?.id !== browser.id)
          await inventory.select(survey, { id: browser.id, target_id: targetId ?? null })
        return { browser, targetId: targetId ?? '', contextId: targetInfo.browserContextId ?? '' }
      },

      async [SAVE_PATH](selector, caller) {
        const choice = await chosen(selector)
        if (caller === 'operator') assertPersona(choice)
        return saveState(choice.survey.server, choice.browser)
      },
    },

    sockets: {
      [PREVIEW_PATH]: {
        caller: 'operator',
        async open(selector) {
          const choice = await chosen(selector)
          const targetId = tabOf(choice)
          // A preview goes ahead whatever comes of this. A capture's window is never touched.
          if (basePersonaOf(choice.browser)) {
            AttachedTab.open(choice.browser, targetId)
              .then((tab) => tab.fitWindow().finally(() => tab.cdp.socket.close()))
              .catch(() => undefined)
          }
          return (socket) => {
            const lines = new NewestFrame((line, done) => socket.send(line, done))
            const leave = previews.watch(choice.published, targetId, {
              frame: (line) => lines.frame(line),
              notice: (line) => lines.notice(line),
              end: (line) => socket.send(line, () => socket.close(CLOSE.normal)),
            })
            socket.once('close', leave)
          }
        },
      },

      [CONTROL_PATH]: {
        caller: 'operator',
        async open(selector, abandoned) {
          const choice = await chosen(selector)
          assertPersona(choice)
          const tab = await AttachedTab.open(choice.browser, tabOf(choice))
          void abandoned.then(() => tab.cdp.socket.terminate())
          return (socket) => control(socket, tab)
        },
      },

      [CDP_PATH]: {
        caller: 'runtime',
        async open(selector, abandoned) {
          const chrome = await dialChrome((await chosen(selector)).browser)
          void abandoned.then(() => chrome.terminate())
          return (socket) => relayCdp(socket, chrome)
        },
      },
    },
  }
}
