// No request here passes the gateway's public port: ArchiveBox's own plugin drives the agent's pod.
import { beforeAll, expect, test } from 'vitest'
import { RELEASES } from '../../testbed/archivebox.ts'
import { sendPrompt } from '../../testbed/browser.ts'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { keysOf } from '../support/tasks.ts'
import { admin, annex, bed, inAgent, library, ownCollection, processesIn } from './bed.ts'
import { useBrowser, visit } from './browser.ts'
import { SCRIPTED } from './collections.ts'

useBrowser()

const adopted = ownCollection(RELEASES.current, { labelled: true, port: bed.ports.direct })
const ownOpenCode = async (collection) =>
  (await processesIn(collection)).filter((line) => /opencode\S* serve/.test(line))

beforeAll(async () => {
  await adopted.start()
  await adopted.addAgent(SCRIPTED)
  await adopted.agentReady()
})

test.each([
  { way: 'fronted', collection: library, dismissal: 'I understand' },
  { way: 'adopted', collection: adopted, dismissal: /Start using/ },
])(
  '$way, a prompt has the agent capture a page, read the context and report the snapshot',
  async ({ way, collection, dismissal }) => {
    await (await admin(collection)).newSession()
    const { page, app, seen } = await visit(collection)
    await page.getByRole('button', { name: dismissal }).click()
    const name = `${way}-${Date.now()}`
    const runners = `abx-agent context | jq '[.running_processes[] | select(.process_type == "supervisord")] | length'`
    const title = `archivebox snapshot list --url__icontains=${name} | jq -r .title`
    await sendPrompt(
      page,
      `run archivebox add --plugins=title,wget ${FIXTURES_ORIGIN}/${name}.html >/dev/null 2>&1; echo "$(${title}), supervisors: $(${runners})"`,
    )
    await app.getByText(`Tide tables of ${name}, supervisors: 1`).last().waitFor({ timeout: 90_000 })

    await page.keyboard.press('Control+`')
    await expect.poll(() => seen.terminal).toContain(`@${collection.name}-agent:/data$`)
    expect(await ownOpenCode(collection)).toEqual([])
    await expect
      .poll(async () => (await processesIn(collection)).filter((line) => /^\S+ \S+archivebox run/.test(line)))
      .toEqual([expect.stringContaining('--daemon')])
  },
)

test('the stock task route and the custom-importer button start sessions in our pod', async () => {
  const user = await admin(adopted)
  await adopted.capture('task')
  const { admin: key, snapshot: snapshot_id } = await keysOf(adopted)
  const task = await user.request('/api/v1/agent/tasks/', {
    headers: { authorization: `Bearer ${key}` },
    json: { snapshot_id, task: 'run hostname' },
  })
  expect(task.status).toBe(201)
  await expect
    .poll(async () => (await user.api(`/session/${task.json().session_id}/message`)).text)
    .toContain(`${adopted.name}-agent`)

  const session = /session=(\w+)/.exec((await user.post('/admin/importers/custom/', {})).headers.location)[1]
  expect((await user.api(`/session/${session}`)).json().title).toContain('importer')
  expect(await ownOpenCode(adopted)).toEqual([])
})

test("one collection's password opens no other collection", async () => {
  const statusAt = ({ name }) =>
    inAgent(
      adopted,
      `curl -so /dev/null -w '%{http_code}' -u "opencode:$(cat opencode/server_password)" ${name}-agent-gateway.${name}.svc:4096/session`,
    )
  expect([await statusAt(adopted), await statusAt(library)]).toEqual(['200', '401'])
})

test('the earlier release starts no OpenCode of its own, and is told to use the fronted way', async () => {
  const headers = Object.entries((await admin(annex)).headers({ 'x-forwarded-proto': 'https' })).flatMap(
    ([name, value]) => ['-H', `${name}: ${value}`],
  )
  const reply = await annex.exec(
    'curl',
    '-s',
    '-w',
    '%{http_code}',
    ...headers,
    'localhost:5797/admin/agent/opencode/session',
  )
  expect(reply).toMatch(/the fronted way[^]*401$/)
  expect(await ownOpenCode(annex)).toEqual([])
})
