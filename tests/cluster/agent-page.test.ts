import { expect, onTestFinished, test } from 'vitest'
import { promptIn, sendPrompt } from '../../testbed/browser.ts'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { admin, annex, library } from './bed.ts'
import { useBrowser, visit } from './browser.ts'

useBrowser()

test('the first visit warns while the frame loads, the keyboard dismisses it, and it stays dismissed', async () => {
  const { page } = await visit(library)
  await promptIn(page).waitFor()
  expect(await page.getByRole('dialog').innerText()).toContain('full access')
  await page.keyboard.press('Enter')
  await page.getByRole('dialog').waitFor({ state: 'hidden' })
  await page.reload()
  await promptIn(page).waitFor()
  expect(await page.getByRole('dialog').count()).toBe(0)
})

function blockStorage() {
  Object.defineProperty(window, 'localStorage', {
    configurable: true,
    get() {
      throw new DOMException('Access is denied.', 'SecurityError')
    },
  })
}

function fillStorage() {
  for (let size = 1 << 22, key = localStorage.length; size >= 1;) {
    try {
      localStorage.setItem(String(key++), 'x'.repeat(size))
    } catch {
      size >>= 1
    }
  }
}

test.each([
  ['blocked', blockStorage],
  ['full', fillStorage],
])('with storage %s, the warning shows, can be dismissed, and the agent works', async (_, before) => {
  await (await admin(library)).newSession()
  const { page, app, dismiss } = await visit(library, { before })
  await dismiss()
  await sendPrompt(page, 'run echo stored-$((2+2))')
  await app.getByText('stored-4').last().waitFor()
  await page.reload()
  expect(await page.getByRole('dialog').innerText()).toContain('full access')
})

test("servers and projects in the browser's storage are kept", async () => {
  const before = () => {
    const mine = {
      list: [{ type: 'http', http: { url: 'http://mine.invalid' } }],
      projects: { local: [{ worktree: '/tmp' }] },
      lastProject: {},
    }
    if (location.pathname === '/admin/login/') localStorage.setItem('opencode.global.dat:server', JSON.stringify(mine))
  }
  const { page } = await visit(library, { before })
  await promptIn(page).waitFor()
  expect(await page.evaluate(() => JSON.parse(localStorage.getItem('opencode.global.dat:server')))).toMatchObject({
    list: [{ http: { url: 'http://mine.invalid' } }],
    projects: { local: [{ worktree: '/tmp' }, { worktree: '/data' }] },
  })
})

test('with no agent it says why, then that it is starting, and with no provider how to connect one', async () => {
  onTestFinished(async () => {
    await library.addAgent(library.spec)
    await library.agentReady()
  }, 120_000)
  await library.addAgent({ frontDoor: true, imagePullPolicy: 'Never', image: '<b>absent</b>' })
  await expect
    .poll(async () => (await (await admin(library)).request('/admin/agent/status')).json().state)
    .toBe('Waiting')
  const { page, app, dismiss } = await visit(library)
  await dismiss()
  await page.getByText('Image <b>absent</b> cannot be pulled').waitFor()
  expect(await page.locator('iframe').count()).toBe(0)

  await library.addAgent({ frontDoor: true })
  await page.getByText('Starting the agent').waitFor()
  await page.getByText('Connect a model provider').waitFor()
  await app.getByRole('button', { name: 'Select model' }).click()
  await app.getByText('Anthropic').first().waitFor()

  const user = await admin(library)
  await user.api('/auth/anthropic', { method: 'PUT', json: { type: 'api', key: 'a' } })
  await user.api('/global/dispose', { method: 'POST' })
  await page.getByText('Connect a model provider').waitFor({ state: 'hidden' })
  await user.api('/auth/anthropic', { method: 'DELETE' })
})

test.each([library, annex])(
  '$name: it shows crawl progress, and its links lead into ArchiveBox',
  async (collection) => {
    const { page, dismiss } = await visit(collection)
    await dismiss()
    const url = `${FIXTURES_ORIGIN}/slow-${Date.now()}.html`
    await page.getByRole('button', { name: /crawl/i }).click()
    await collection.exec('archivebox', 'add', '--bg', '--plugins=wget', url)
    await page.getByRole('button', { name: '1 crawl running' }).waitFor()
    await page.getByRole('link', { name: url.slice(0, 55) }).waitFor()
    const links = await page.locator('header a[href^="/"]').evaluateAll((all) => all.map(({ href }) => href))
    const statuses = await page.evaluate(
      (all) => Promise.all(all.map(async (href) => (await fetch(href, { redirect: 'manual' })).status)),
      links,
    )
    expect(links.filter((_, index) => statuses[index] !== 200)).toEqual([])
  },
)

test('it fits a phone, follows the dark scheme, and says when the login has ended', async () => {
  const { page, dismiss } = await visit(library, { viewport: { width: 360, height: 640 }, colorScheme: 'dark' })
  await dismiss()
  await promptIn(page).waitFor()
  expect(
    await page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]),
  ).toEqual([360, 640])
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(8, 8, 8)')
  await page.context().clearCookies()
  await page.getByRole('link', { name: 'Log in again' }).waitFor()
})
