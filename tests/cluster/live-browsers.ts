// Real Chromes on the server, driven as the agent drives them.
import { vi } from 'vitest'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { send } from '../support/http.ts'
import { watchPreview } from '../support/preview.ts'
import { bed, inAgent, library } from './bed.ts'

export const pageUrl = (name) => `${FIXTURES_ORIGIN}/${name}.html`
export const fixtures = async (path) => (await send(bed.ports.fixtures, path)).json()
export const browsers = async () => JSON.parse(await inAgent(library, 'abx-agent browser --list'))

export const openPersona = (name) => inAgent(library, `archivebox persona open ${name} --headless --background`)

/** Runs Python in Browser Harness, on the chosen tab if there is one. */
export const harness = (selector, script) =>
  inAgent(
    library,
    `abx-agent browser ${selector} -- browser-harness`,
    `import os\nif os.environ["ARCHIVEBOX_BROWSER_TARGET_ID"]: switch_tab(os.environ["ARCHIVEBOX_BROWSER_TARGET_ID"])\n${script}\n`,
  )

export async function openTab(persona, page) {
  const script = `tab = cdp("Target.createTarget", url="${pageUrl(page)}")["targetId"]\nswitch_tab(tab)\nwait_for_load()\nprint(tab)`
  const target = await harness(`--persona ${persona}`, script)
  const { id, pid } = (await browsers()).find(({ sources }) => sources[0]?.persona === persona)
  return { id, pid, target, selector: `--browser ${id} --target ${target}`, query: `id=${id}&target=${target}` }
}

export async function closePersonas() {
  const pids = (await browsers()).filter(({ sources }) => sources[0]?.persona).map(({ pid }) => String(pid))
  if (pids.length > 0) await library.exec('kill', ...pids)
  await vi.waitUntil(async () => !(await browsers()).some(({ sources }) => sources[0]?.persona), 30_000)
}

/** The names of the files in each live browser's `viewers` or `frames` folder. */
export const liveFiles = async (folder) =>
  (await library.exec('find', '/tmp/archivebox/chrome_browser', '-path', `*/${folder}/*.json`))
    .split('\n')
    .filter(Boolean)

export const watch = (user, { query }) => watchPreview(bed.ports.gateway, user, query)
