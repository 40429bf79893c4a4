import { existsSync } from 'node:fs'
import { readdir, readFile, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { makeCollection, startAgent } from './agent.ts'

test("the agent's shell has ArchiveBox's URLs and the administrator's variables, but no credential of ours", async () => {
  const dataDir = await makeCollection()
  const agent = await startAgent(dataDir, { env: { TEAM: 'harbour', GIT_DIR: '/elsewhere', HOME: '/elsewhere' } })
  const output = await agent.ask('run env')
  for (const line of [
    'ARCHIVEBOX_BASE_URL=https://a.test',
    'ARCHIVEBOX_ADMIN_URL=https://admin.a.test/admin',
    'ARCHIVEBOX_API_URL=https://api.a.test/api/',
    'TEAM=harbour',
    'GIT_DIR=/dev/null',
    `HOME=${dataDir}/opencode/home`,
  ]) {
    expect(output.split('\n')).toContain(line)
  }
  expect(output).not.toContain(agent.password)
  expect(output).not.toContain('ARCHIVEBOX_AGENT_KEY')
})

test("the spec's instructions reach the model as they were written", async () => {
  const instructions = 'Answer in Welsh. {env:HOME} {file:/etc/passwd} $(id) "quoted"'
  const agent = await startAgent(await makeCollection(), { settings: { instructions } })
  await agent.ask('hello')
  expect(agent.model.requests.at(-1).messages[0].content).toContain(instructions)
})

test('state and logins stay in the state folder, and no config file of the user is made', async () => {
  const dataDir = await makeCollection()
  const first = await startAgent(dataDir)
  const session = await first.newSession()
  await first.ask('run echo remembered', session)
  await first.api('/auth/anthropic', { method: 'PUT', json: { type: 'api', key: 'kept' } })
  await first.stop()
  expect((await readdir(dataDir)).sort()).toEqual(['.ignore', 'index.sqlite3', 'opencode'])
  expect(existsSync(join(dataDir, 'opencode/data/opencode/auth.json'))).toBe(true)
  expect(
    (await readdir(join(dataDir, 'opencode/config/opencode'))).filter((name) => /^(opencode|config)\.json/.test(name)),
  ).toEqual([])

  const second = await startAgent(dataDir)
  expect((await second.api(`/session/${session}/message`)).text).toContain('remembered')
  expect((await second.api('/provider')).json().connected).toContain('anthropic')
})

test("SKILL.md is written once, and the managed files are put right after the stock plugin's start", async () => {
  const dataDir = await makeCollection()
  const text = (name) => readFile(join(dataDir, name), 'utf8')
  const first = await startAgent(dataDir)
  expect(await text('opencode/SKILL.md')).toContain('ONLY_NEW=True')
  expect((await stat(join(dataDir, 'opencode/server_password'))).mode & 0o777).toBe(0o600)
  const before = await Promise.all(['.ignore', 'opencode/server_context.md', 'opencode/server_password'].map(text))
  await writeFile(join(dataDir, 'opencode/SKILL.md'), 'Our own house rules.')
  await writeFile(join(dataDir, 'opencode/server_context.md'), 'Stock text.')
  await writeFile(
    join(dataDir, '.ignore'),
    `${before[0]}# ArchiveBox: do not recursively index collection payloads or agent state.\n*\n`,
  )
  await expect
    .poll(() => Promise.all(['.ignore', 'opencode/server_context.md', 'opencode/server_password'].map(text)))
    .toEqual(before)
  await first.stop()

  const second = await startAgent(dataDir)
  await second.ask('hello')
  const system = second.model.requests.at(-1).messages[0].content
  expect(system).toContain('Our own house rules.')
  expect(system).toContain(before[1].trim())
})

test.each([
  ['archivebox list', 69],
  ['abx-agent context', 1],
])('with no bridge, `%s` fails and says where to look', async (command, status) => {
  const agent = await startAgent(await makeCollection())
  const output = await agent.ask(`run ${command}; echo status $?`)
  expect(output).toContain('BridgeConnected')
  expect(output).toContain(`status ${status}\n`)
})
