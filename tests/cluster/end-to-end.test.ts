import { expect, test } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { promptIn, sendPrompt } from '../../testbed/browser.ts'
import { admin, annex, bed, library } from './bed.ts'
import { useBrowser, visit } from './browser.ts'

useBrowser()

const outsideMount = ({ frameRequests }, { origin }) =>
  frameRequests.filter((url) => url.startsWith('http') && !url.startsWith(origin + MOUNT))

test.each([
  { name: library.name, own: library, other: annex },
  { name: annex.name, own: annex, other: library },
])(
  "$name: log in, have the agent read a capture, use the terminal, and see nothing of the other's",
  async ({ own, other }) => {
    await (await admin(own)).newSession()
    const { page, app, seen, dismiss } = await visit(own)
    await dismiss()
    await sendPrompt(page, `read ${bed.samples[own.name]}`)
    await app.getByText(`High water at ${own.name} harbour`).last().waitFor()
    await sendPrompt(page, `read ${bed.samples[other.name]}`)
    await app
      .getByText(/File not found/)
      .last()
      .waitFor()

    await page.keyboard.press('Control+`')
    await expect.poll(() => seen.terminal).toContain('/data$')
    await page.keyboard.type(
      `find / -path /proc -prune -o -type f '(' -name library.html -o -name annex.html ')' -print 2>/dev/null; echo end-$((40+2))\n`,
    )
    await expect.poll(() => seen.terminal).toContain('end-42')
    expect(seen.terminal.match(/\/data\/archive\S+/g)).toEqual([bed.samples[own.name]])
    expect([outsideMount(seen, own), seen.errors]).toEqual([[], []])
  },
)

test('OpenCode navigates under the mount with native history', async () => {
  const user = await admin(library)
  const linked = await user.newSession({ title: `Linked ${Date.now()}` })
  await user.ask('run echo deep-$((1+1))', linked)
  await user.newSession()
  const { page, app, frame, seen, dismiss } = await visit(library)
  await dismiss()
  const path = () => new URL(frame().url()).pathname.replace(MOUNT, '')

  await page.goto(`${library.origin}/admin/agent/?session=${linked}`)
  await app.getByText('deep-2').last().waitFor()
  const sessionPath = path()
  expect(sessionPath).toContain(linked)

  await app.getByRole('button', { name: 'Home' }).click()
  await app
    .getByRole('region', { name: 'Recent sessions' })
    .getByText(/Linked/)
    .first()
    .waitFor()
  expect(path()).toMatch(/^\/?$/)
  await app.getByRole('button', { name: 'Settings' }).click()
  await app.getByRole('tab', { name: 'Shortcuts' }).click()
  await page.keyboard.press('Escape')
  await page.evaluate(() => history.back())
  await expect.poll(path).toBe(sessionPath)

  await app.getByRole('banner').getByRole('button', { name: 'New session' }).click()
  await expect.poll(path).toBe('/new-session')
  await sendPrompt(page, 'run echo fresh-$((1+2))')
  await app.getByText('fresh-3').last().waitFor()
  const fresh = path().split('/').at(-1)
  await page.waitForURL(`**/?session=${fresh}`)
  await page.reload()
  await app.getByText('fresh-3').last().waitFor()
  expect([outsideMount(seen, library), seen.errors]).toEqual([[], []])

  // The frame's own address works in a tab of its own.
  await page.goto(frame().url())
  await page.getByText('fresh-3').last().waitFor()
})

test("ChatGPT's headless login comes first, and each method keeps its id", async () => {
  const methods = (await (await admin(library)).api('/provider/auth')).json().openai
  const { page, app, dismiss } = await visit(library)
  await dismiss()
  await promptIn(page).click()
  await page.keyboard.press('Control+,')
  await app.getByRole('tab', { name: 'Providers' }).click()
  const row = app
    .locator('div')
    .filter({ hasText: /^OpenAI/ })
    .filter({ has: app.getByRole('button', { name: 'Connect' }) })
  await row.last().getByRole('button', { name: 'Connect' }).click()
  const choices = app.getByRole('button', { name: /ChatGPT/ })
  await expect
    .poll(() => choices.allInnerTexts())
    .toEqual([expect.stringMatching(/headless/i), expect.stringMatching(/browser/i)])

  // The login itself would go to OpenAI.
  await page.route('**/oauth/authorize*', (route) => route.abort())
  const [request] = await Promise.all([page.waitForRequest('**/oauth/authorize*'), choices.first().click()])
  expect(methods[request.postDataJSON().method].label).toMatch(/headless/i)
})
