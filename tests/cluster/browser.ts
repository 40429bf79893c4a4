import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { launchBrowser, logIn, openCodeIn } from '../../testbed/browser.ts'
import { PASSWORD } from './collections.ts'

let browser

export function useBrowser() {
  beforeAll(async () => void (browser = await launchBrowser()))
  afterAll(() => browser.close())
}

/** Logs in from a fresh profile, and leaves the warning open. A failed test leaves a screenshot in test-results/. */
export async function visit({ origin }, { before, ...options } = {}) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true, ...options })
  const page = await context.newPage()
  const seen = { errors: [], frameRequests: [], terminal: '' }
  page.on('pageerror', (error) => seen.errors.push(error.message))
  page.on('request', (request) => request.frame() !== page.mainFrame() && seen.frameRequests.push(request.url()))
  // The terminal is drawn on a canvas, so its text is read off its socket.
  page.on('websocket', (socket) => {
    seen.frameRequests.push(socket.url().replace('ws', 'http'))
    socket.on('framereceived', ({ payload }) => (seen.terminal += payload))
  })
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail')
      await page.screenshot({ path: `test-results/${task.name.replace(/\W+/g, '-')}.png` })
    await context.close()
  })
  if (before) await page.addInitScript(before)
  await logIn(page, origin, PASSWORD)
  const dismiss = () => page.getByRole('button', { name: 'I understand' }).click()
  return { page, app: openCodeIn(page), frame: () => page.frames()[1], seen, dismiss }
}
