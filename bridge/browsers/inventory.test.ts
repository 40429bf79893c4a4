import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { sha256 } from '../../lib/credentials.ts'
import { choose } from './choose.ts'
import { Inventory } from './inventory.ts'
import { Previews } from './preview.ts'

const TAB = { target_id: 'A1', url: 'http://a.test/', title: 'A', available: true, document_id: 1 }

function publisher() {
  const tmpDir = mkdtempSync(join(tmpdir(), 'inventory-'))
  onTestFinished(() => rmSync(tmpDir, { recursive: true }))
  const folder = join(tmpDir, 'chrome_browser', sha256('ws://one'))
  for (const name of ['frames', 'viewers']) mkdirSync(join(folder, name), { recursive: true })
  const write = (name, text) => {
    writeFileSync(join(tmpDir, 'draft'), text)
    renameSync(join(tmpDir, 'draft'), join(folder, name))
  }
  const publish = (fields) =>
    write(
      'tabs.json',
      JSON.stringify({
        cdp_url: 'ws://one',
        connected: true,
        owner_pid: process.pid,
        session_dir: '/p/Work/.browser',
        tabs: [TAB],
        ...fields,
      }),
    )
  return { folder, write, publish, inventory: new Inventory(async () => ({ tmpDir, dataDir: tmpDir })) }
}

test("whatever the files hold, the list has only whole tabs, and no tab's id leads out of its folder", async () => {
  const { publish, inventory } = publisher()
  const id = fc.oneof(fc.string(), fc.constantFrom('../tabs', 'a/b', '', 'B2'))
  const tabs = fc.array(
    fc.oneof(
      fc.jsonValue(),
      id.map((target_id) => ({ ...TAB, target_id })),
    ),
  )
  const junk = fc.dictionary(
    fc.constantFrom('cdp_url', 'connected', 'owner_pid', 'session_dir', 'pid', 'tabs'),
    fc.jsonValue(),
    { maxKeys: 1 },
  )
  const property = fc.asyncProperty(tabs, junk, async (tabs, fields) => {
    publish({ tabs, ...fields })
    for (const browser of JSON.parse((await inventory.readAfresh()).json).browsers) {
      expect(browser.cdp_url).toBe('ws://one')
      for (const tab of browser.tabs)
        expect(tab).toMatchObject({ target_id: expect.stringMatching(/^\w+$/), title: expect.any(String) })
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

test("a preview skips another document's frame and a half-written one, and ends with its browser", async () => {
  const { folder, write, publish, inventory } = publisher()
  publish()
  const { published } = choose(await inventory.read(), { persona: 'work', target: 'a1' })
  const seen = []
  const note = (line) => seen.push(JSON.parse(line))
  new Previews().watch(published, 'A1', { frame: note, notice: note, end: note })
  const frame = (document_id) => `${JSON.stringify({ type: 'frame', document_id })}\n`
  for (const text of [frame(0), frame(1).slice(0, 9), frame(1)]) {
    write('frames/A1.json', text)
    await new Promise((resolve) => setTimeout(resolve, 20))
  }
  publish({ connected: false })
  await expect.poll(() => seen).toMatchObject([{ type: 'navigation' }, { document_id: 1 }, { type: 'unavailable' }])
  expect(readdirSync(join(folder, 'viewers'))).toEqual([])
})
