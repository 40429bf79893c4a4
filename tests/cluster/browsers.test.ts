import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { openSocket } from '../support/http.ts'
import { tasksIn } from '../support/tasks.ts'
import { visitor } from '../support/visitor.ts'
import { admin, annex, bed, inAgent, kubectl, library } from './bed.ts'
import { useBrowser, visit } from './browser.ts'
import {
  browsers,
  closePersonas,
  fixtures,
  harness,
  liveFiles,
  openPersona,
  openTab,
  pageUrl,
  watch,
} from './live-browsers.ts'

useBrowser()

const ROUTES = '/admin/agent/browser'
const run = randomBytes(3).toString('hex')
const [work, home] = [`Work${run}`, `Home${run}`]
let user, moving, hostile

const select = ({ id, target }, headers) =>
  user.request(`${ROUTES}/select`, { json: { id, target_id: target }, headers })
const takeOver = ({ query }, headers = user.headers()) =>
  openSocket(bed.ports.gateway, `${ROUTES}/control?${query}`, headers)
const failureOf = (options) => inAgent(library, `! abx-agent browser ${options} 2>&1`)

const skill = readFileSync('runtime/instructions/archivebox-browser.md', 'utf8')
const examples = [...skill.matchAll(/```sh\n([^]*?)```/g)].map(([, script]) => script)
const unrun = new Set(examples)
function example(words, variables = {}) {
  const [script, other] = examples.filter((text) => text.includes(words))
  expect([typeof script, other]).toEqual(['string', undefined])
  unrun.delete(script)
  return `set -e; ${Object.entries({ persona: work, ...variables })
    .map(([name, value]) => `${name}='${value}'`)
    .join('; ')}\n${script}`
}

async function openPanel() {
  const { page, dismiss, seen } = await visit(library, { viewport: { width: 1400, height: 850 } })
  await dismiss()
  const panel = page.getByRole('complementary')
  const picture = () =>
    expect.poll(() => panel.locator('img').evaluateAll((all) => all[0]?.naturalWidth ?? 0)).toBeGreaterThan(0)
  return { page, panel, picture, seen, tab: (name) => panel.getByRole('tab', { name }) }
}

beforeAll(async () => {
  user = await admin(library)
  await Promise.all([openPersona(work), openPersona(home)])
  moving = await openTab(work, 'moving')
  hostile = await openTab(home, 'hostile')
})
afterAll(closePersonas)

describe('the routes', () => {
  test("the list has each persona's tabs, and is only for superusers", async () => {
    const { browsers } = (await user.request(`${ROUTES}/list`)).json()
    expect(browsers.find(({ id }) => id === moving.id)).toMatchObject({
      sources: [{ persona: work }],
      tabs: expect.arrayContaining([
        expect.objectContaining({ target_id: moving.target, title: 'Tide tables of moving' }),
      ]),
    })
    for (const route of ['list', `stream?${moving.query}`])
      expect((await visitor(library.origin).request(`${ROUTES}/${route}`)).status).toBe(302)
    expect((await user.request(`${ROUTES}/select`)).status).toBe(405)
  })

  test('selecting raises the tab and is shared with the agent, and selecting it again writes nothing', async () => {
    await harness(`--persona ${work}`, 'activate_tab(new_tab())')
    const file = () => library.exec('stat', '-c', '%i %y', '/data/opencode/browser.json')
    expect((await select(moving)).json()).toEqual({ ok: true })
    const written = await file()
    await select(moving)
    expect(await harness('--current', 'print(page_info()["title"], js("document.visibilityState"))')).toBe(
      'Tide tables of moving visible',
    )
    expect(await file()).toBe(written)
    expect((await select({ ...moving, target: hostile.target })).status).toBe(409)
    expect((await select(hostile, { origin: 'https://evil.test' })).status).toBe(403)
    expect((await user.request(`${ROUTES}/select`, { body: '[' })).status).toBe(400)
    expect(await file()).toBe(written)
  })

  test('viewers of a tab share one demand, which ends with the last of them', async () => {
    const viewers = await Promise.all([1, 2, 3].map(() => watch(user, moving)))
    for (const viewer of viewers) await expect.poll(() => viewer.frames().length).toBeGreaterThan(3)
    expect(viewers[0].incoming.headers['content-type']).toBe('application/x-ndjson')
    expect(viewers[0].lines.slice(0, 2)).toEqual([
      { type: 'connecting' },
      { type: 'navigation', url: pageUrl('moving') },
    ])
    expect(await liveFiles('viewers')).toHaveLength(1)
    for (const viewer of viewers) viewer.leave()
    await expect.poll(async () => [...(await liveFiles('viewers')), ...(await liveFiles('frames'))]).toEqual([])
    expect((await watch(user, { query: `id=${moving.id}&target=../tabs` })).incoming.statusCode).toBe(404)
  })

  test('a preview and a takeover need the same Origin and session as the terminal, and end with a logout', async () => {
    expect(await takeOver(moving, user.headers({ origin: 'https://evil.test' }))).toEqual({ refused: 403 })
    expect(await takeOver(moving, user.headers({ cookie: '' }))).toEqual({ refused: 403 })
    const leaver = await admin(library)
    const [viewer, control] = [await watch(leaver, hostile), await takeOver(hostile, leaver.headers())]
    await leaver.post('/admin/logout/')
    expect((await control.closed).code).toBe(1008)
    await expect.poll(() => viewer.incoming.complete).toBe(true)
  })
})

describe('the panel', () => {
  test('with two Chromes it selects, follows and survives the crash of a tab, while the agent has no pod', async () => {
    const doomed = await openTab(work, 'doomed')
    const { page, panel, picture, tab, seen } = await openPanel()
    await tab('<img src=x').click()
    await picture()
    expect(await panel.innerText()).toContain(`Persona ${home}`)
    expect(await tab('<img src=x').innerText()).toContain(`PID ${hostile.pid}`)
    expect(await panel.getByRole('tab').count()).toBe(3)
    expect(await page.evaluate('window.pwned')).toBeUndefined()

    await tab('doomed').click()
    await expect.poll(() => harness('--current', 'print(page_info()["url"])')).toBe(pageUrl('doomed'))
    await harness('--current', `goto_url("${pageUrl('second')}")`)
    await expect.poll(() => panel.getByLabel('Address').innerText()).toBe(pageUrl('second'))
    await picture()
    await page.screenshot({ path: 'test-results/browser-panel.png' })

    const other = await watch(user, hostile)
    const crashing = await watch(user, doomed)
    await harness('--current', 'try: cdp("Page.crash", _response_timeout=1)\nexcept Exception: pass')
    await panel.getByText('The tab has crashed.').waitFor()
    await expect.poll(() => crashing.lines.at(-1)).toEqual({ type: 'unavailable', message: 'The tab has crashed.' })
    expect(other.incoming.complete).toBe(false)
    other.leave()
    expect(await failureOf('--current -- true')).toContain('That tab has crashed')
    expect(await inAgent(library, `abx-agent browser --persona ${work} 2>&1`)).toContain(
      `close_tab("${doomed.target}")`,
    )
    await harness(`--persona ${work}`, `close_tab("${doomed.target}")`)
    expect(seen.errors).toEqual([])

    const suspend = (value) => tasksIn(kubectl, 'library').change('agentruntime', 'library', { suspend: value })
    await suspend(true)
    try {
      await kubectl.wait('library', 'pod/library-agent', 'delete')
      await tab('moving').click()
      await picture()
    } finally {
      await suspend(false)
      await library.agentReady()
    }
  })

  test('it can be resized, and releases its demand when it is hidden or collapsed', async () => {
    await select(moving)
    const { page, panel, picture } = await openPanel()
    await picture()
    const { x, width } = await panel.boundingBox()
    await page.mouse.move(x, 400)
    await page.mouse.down()
    await page.mouse.move(x - 200, 400, { steps: 4 })
    await page.mouse.up()
    await expect.poll(async () => (await panel.boundingBox()).width).toBeCloseTo(width + 200, -1)
    const setHidden = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true })
        document.dispatchEvent(new Event('visibilitychange'))
      }, value)
    await setHidden(true)
    await expect.poll(() => liveFiles('viewers')).toEqual([])
    await setHidden(false)
    await expect.poll(() => liveFiles('viewers')).toHaveLength(1)
    await panel.getByRole('button', { name: 'Server browsers' }).click()
    await expect.poll(() => liveFiles('viewers')).toEqual([])
    await page.reload()
    expect(await panel.getByRole('button', { name: 'Server browsers' }).getAttribute('aria-expanded')).toBe('false')
  })

  test('on ArchiveBox 0.9.73, it and the command say which release they need', async () => {
    const { page } = await visit(annex)
    await page.getByText('This panel needs ArchiveBox 0.9.74 or later').waitFor()
    expect(await inAgent(annex, '! abx-agent browser --persona Default 2>&1')).toContain('takes 0.9.74 or later')
  })
})

describe('the agent', () => {
  test.each(['harness', 'stagehand'])(
    'reads and screenshots the selected tab with %s, and the image reaches the model',
    async (client) => {
      await select(moving)
      const path = `/data/opencode/screenshots/${client}.png`
      const session = await user.newSession()
      const command = `rm -f ${path}; export ARCHIVEBOX_BROWSER_TARGET_ID=stale BU_CDP_WS=ws://stale\n${example(`${client}.png`)}`
      const output = await user.ask(`tool bash ${JSON.stringify({ command, description: 'Look' })}`, session)
      expect(output).toContain('High water at moving harbour')
      await user.ask(`read ${path}`, session)
      const request = JSON.stringify((await fixtures('/requests')).at(-1))
      expect(request).toContain(`data:image/png;base64,${await library.exec('base64', '-w0', path)}`)
      expect(request).toContain('Never ask for a password')
    },
  )

  test('a script that closes its browser leaves Chrome running', async () => {
    const script = `const { localBrowser, Stagehand } = await import(process.env.ARCHIVEBOX_STAGEHAND_MODULE)
      const browser = await localBrowser.connect({ cdpUrl: process.env.ARCHIVEBOX_BROWSER_CDP_URL })
      await Stagehand.create({ browser })
      await browser.close()`
    await inAgent(library, `abx-agent browser ${moving.selector} -- node --input-type=module`, script)
    await harness(moving.selector, 'cdp("Browser.close")')
    expect(await harness(moving.selector, 'print(page_info()["url"])')).toBe(pageUrl('moving'))
  })

  test("a command gets its arguments and gives its exit status, and a persona's name may be in any case", async () => {
    const script = `abx-agent browser --persona ' ${work.toUpperCase()}' -- sh -c 'echo "$ARCHIVEBOX_PERSONA_NAME $ARCHIVEBOX_BROWSER_PROFILE_SCOPE $0"; exit 7' --list; echo $?`
    expect(await inAgent(library, script)).toBe(`${work} persona --list\n7`)
  })

  test.each([
    ['', 'exactly one'],
    ['--current --persona a', 'exactly one'],
    ['--persona Nobody', 'has no open browser'],
    ['--crawl 12', 'UUID'],
    [`--snapshot ${'a'.repeat(32)}`, 'has no open browser'],
  ])('`abx-agent browser %s` says what is wrong', async (options, message) => {
    expect(await failureOf(options)).toContain(message)
  })

  test('the selection of a browser that has been restarted attaches to nothing', async () => {
    await select(hostile)
    await library.exec('kill', String(hostile.pid))
    await expect.poll(async () => (await browsers()).map(({ id }) => id)).not.toContain(hostile.id)
    await openPersona(home)
    expect(await failureOf('--current -- true')).toContain('That browser has closed')
    expect(await harness(`--persona ${home}`, 'print(1 + 1)')).toBe('2')
  })
})

test('a login made by taking over is sent by a resumed crawl, which loses no URL', { timeout: 400_000 }, async () => {
  const pages = [1, 2, 3].map((number) => `members-${run}-${number}`)
  const added = await inAgent(
    library,
    `archivebox add --bg --plugins=chrome,title --persona ${work} ${pages.map(pageUrl).join(' ')} 2>&1`,
  )
  const crawl = { crawl_id: /Crawl (\w{32})/.exec(added)[1] }
  let capture
  await expect
    .poll(
      async () => (capture = (await browsers()).find(({ sources }) => sources.some(({ target_id }) => target_id))),
      { timeout: 90_000 },
    )
    .toBeTruthy()
  const source = capture.sources.find(({ target_id }) => target_id)
  expect(source).toMatchObject({ crawl: crawl.crawl_id, persona_name: work })
  expect(JSON.parse(await inAgent(library, `abx-agent browser --snapshot ${source.snapshot}`))).toMatchObject({
    ARCHIVEBOX_BROWSER_TARGET_ID: source.target_id,
    ARCHIVEBOX_BROWSER_PROFILE_SCOPE: 'capture',
  })
  expect(await takeOver({ query: `id=${capture.id}&target=${source.target_id}` })).toEqual({ refused: 409 })
  expect((await user.request(`${ROUTES}/save`, { json: { id: capture.id } })).status).toBe(409)
  const { page, panel, picture, tab } = await openPanel()
  await tab('members').first().click()
  await panel.getByRole('link', { name: `Crawl ${crawl.crawl_id.slice(-8)}` }).waitFor()
  await panel.getByRole('link', { name: 'Snapshot' }).waitFor()
  expect(await panel.getByRole('button', { name: 'Take over' }).count()).toBe(0)
  await harness(
    `--crawl ${crawl.crawl_id}`,
    `cdp("Network.setCookie", name="fork", value="kept", url="${pageUrl('any')}")`,
  )
  expect(JSON.parse(await inAgent(library, example('--crawl "$crawl_id" --save', crawl))).persona).toBe(work)
  await inAgent(library, example('--status=paused', crawl))
  expect(await inAgent(library, example('--list\n'))).not.toContain(crawl.crawl_id)

  const target_id = (await inAgent(library, example('persona open', { url: pageUrl('login') }))).split('\n').at(-1)
  await inAgent(library, example('--target "$target_id"', { target_id }))
  await panel.getByRole('tab', { name: 'login', selected: true }).waitFor()
  await picture()
  await panel.getByRole('button', { name: 'Take over' }).click()
  const surface = panel.getByRole('textbox')
  await surface.waitFor()
  // The field is aimed at where the picture shows it.
  const findField = (image) => {
    const [width, height] = [100, 200]
    const canvas = new OffscreenCanvas(width, height).getContext('2d')
    canvas.drawImage(image, 0, 0, width, height)
    const { data } = canvas.getImageData(0, 0, width, height)
    const blue = [...Array(width * height).keys()].filter((at) => data[at * 4] < 60 && data[at * 4 + 2] > 200)
    const at = blue[blue.length >> 1]
    return (
      at && { x: ((at % width) + 0.5) * (image.clientWidth / width), y: (at / width) * (image.clientHeight / height) }
    )
  }
  await surface.click({ position: await vi.waitUntil(() => panel.locator('img').evaluate(findField), 15_000) })
  await page.mouse.wheel(0, 300)
  await expect.poll(() => harness('--current', 'print(js("scrollY"))')).toBe('300')
  await page.keyboard.type('wrong')
  await page.keyboard.press('Control+a')
  await page.keyboard.type('Tide#x')
  await page.keyboard.press('Backspace')
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
  await page.evaluate(() => navigator.clipboard.writeText('pasted'))
  await page.keyboard.press('Control+v')
  await page.waitForTimeout(500)
  await page.screenshot({ path: 'test-results/takeover.png' })
  await page.keyboard.press('Enter')
  await expect.poll(() => panel.getByLabel('Address').innerText()).toBe(pageUrl('welcome'))
  await panel.getByRole('button', { name: 'Save login' }).click()
  await panel.getByText(`Saved to ${work}`).waitFor()
  expect(await library.exec('cat', `/data/personas/${work}/cookies.txt`)).toContain('member\tTide%23pasted')
  await inAgent(library, example('--persona "$persona" --save'))

  await inAgent(library, example('--status=queued', crawl))
  const sent = async () =>
    Object.entries(await fixtures('/visits')).filter(
      ([name, cookies]) =>
        pages.includes(name) && cookies.includes('member=Tide%23pasted') && cookies.includes('fork=kept'),
    )
  await expect
    .poll(async () => (await sent()).map(([name]) => name).sort(), { timeout: 90_000, interval: 1000 })
    .toEqual(pages.toSorted())
  const logs = await Promise.all([
    kubectl.run(['logs', '-n', 'archivebox-agent', '-l', 'app.kubernetes.io/component=gateway', '--tail=-1']),
    kubectl.run(['logs', '-n', 'library', library.workload, '--all-containers']),
  ])
  expect(logs.join('')).not.toContain('pasted')
})

test('every example in the skill has been run', () => {
  expect([...unrun]).toEqual([])
})
