// Run by scripts/screenshot.
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { launchBrowser, logIn, openCodeIn, sendPrompt } from '../../testbed/browser.ts'
import { visitor } from '../support/visitor.ts'
import { library, PASSWORD } from './collections.ts'
import { withBed } from './setup.ts'

await withBed(async (bed) => {
  const collection = library(bed)
  const user = await visitor(collection.origin).logIn(PASSWORD)
  await collection.exec(
    'env',
    'CHROME_RESOLUTION=640,640',
    'archivebox',
    'persona',
    'open',
    'Harbour',
    '--headless',
    '--background',
  )
  const script = ['dover', 'calais']
    .map((name) => `new_tab('${FIXTURES_ORIGIN}/${name}.html'); wait_for_load()`)
    .join('; ')
  await user.ask(`run echo "${script}" | abx-agent browser --persona Harbour -- browser-harness`)
  await user.newSession({ title: 'Which tabs are open?' })

  const browser = await launchBrowser()
  const page = await browser.newPage({ viewport: { width: 1280, height: 620 } })
  await logIn(page, collection.origin, PASSWORD)
  await page.getByRole('button', { name: 'I understand' }).click()
  await sendPrompt(page, `run abx-agent browser --list | jq -r '.[].tabs[].title | select(test("Tide"))'`)
  await openCodeIn(page).getByText('Tide tables of calais').last().waitFor()
  await page.getByRole('tab', { name: 'dover' }).click()
  await page.getByRole('complementary').locator('img').waitFor()
  await page.waitForTimeout(2000)
  await page.screenshot({ path: 'docs/agent-page.png' })
  await browser.close()
})
