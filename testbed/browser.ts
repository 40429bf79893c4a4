import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'
import { chromium, type Browser, type FrameLocator, type Page, type Request } from 'playwright-core'
import { AGENT_PAGE } from '../lib/routes.ts'

export async function launchBrowser(): Promise<Browser> {
  const { stdout } = await execa('sh', ['-c', 'command -v chromium'])
  const args = [
    '--disable-gpu',
    '--host-resolver-rules=MAP *.test 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND',
  ]
  return chromium.launch({ executablePath: stdout, args })
}

/** Opens the agent page, and logs in on the page that ArchiveBox shows instead. */
export async function logIn(page: Page, origin: string, password: string, username = 'admin'): Promise<void> {
  await page.goto(origin + AGENT_PAGE)
  await page.locator('[name=username]').fill(username)
  await page.locator('[name=password]').fill(password)
  await page.locator('[name=password]').press('Enter')
  await page.waitForURL((url) => url.pathname === AGENT_PAGE, { waitUntil: 'commit' })
}

export const openCodeIn = (page: Page): FrameLocator => page.frameLocator('iframe[title^=OpenCode]')

export const promptIn = (page: Page) => openCodeIn(page).locator('[contenteditable=true]').first()

/** A prompt, or the making of the session that it will be the first of. */
const isSending = (request: Request): boolean =>
  request.method() === 'POST' && /\/session(\/\w+\/prompt_async)?$/.test(new URL(request.url()).pathname)

export async function sendPrompt(page: Page, text: string): Promise<void> {
  // OpenCode sends nothing until it has loaded its list of models.
  await openCodeIn(page).getByRole('button', { name: 'Scripted model' }).waitFor()
  await promptIn(page).fill(text)
  // Nor until its other lists have loaded, which nothing on the page shows. Only an Enter that it ignored
  // may be repeated: after one that it took, the next makes a second session or stops the first.
  const sent = page.waitForRequest(isSending).then(() => true)
  do {
    if ((await promptIn(page).innerText()).trim()) await promptIn(page).press('Enter')
  } while (!(await Promise.race([sent, setTimeout(1000, false)])))
}
