import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { EXIT_ARCHIVEBOX_GONE } from '../../lib/agent-protocol.ts'
import { send } from '../support/http.ts'
import { launchAgent, makeCollection, startAgent } from './agent.ts'

const isRunning = (pid) => existsSync(`/proc/${pid}`)

/** Leaves a tool, a detached child that ignores SIGTERM and a terminal running, and gives their process ids. */
async function startChildren(agent, dataDir) {
  const stubborn = `setsid sh -c 'trap "" TERM HUP; echo $$ > stubborn.pid; while :; do sleep 1; done' >/dev/null 2>&1 &`
  await agent.submit(`run ${stubborn} echo $$ > tool.pid; sleep 600`)
  const pidIn = (name) => readFile(join(dataDir, name), 'utf8').then(Number, () => 0)
  await expect.poll(async () => (await pidIn('tool.pid')) && pidIn('stubborn.pid')).toBeGreaterThan(0)
  const terminal = (await agent.api('/pty', { json: {} })).json()
  const pids = [await pidIn('tool.pid'), await pidIn('stubborn.pid'), terminal.pid]
  expect(pids.filter(isRunning)).toEqual(pids)
  return pids
}

test('it is ready only once OpenCode serves, and OpenCode wants the password', async () => {
  const agent = await launchAgent(await makeCollection())
  await expect.poll(agent.health, { interval: 10 }).toBe('Starting')
  expect((await send(agent.supervisorPort, '/ready')).status).toBe(503)
  await agent.ready()
  expect((await agent.api('/session')).status).toBe(200)
  expect((await send(agent.port, '/session')).status).toBe(401)
})

test('a killed OpenCode is started again with its sessions, and its children do not survive it', async () => {
  const dataDir = await makeCollection()
  const agent = await startAgent(dataDir)
  const children = await startChildren(agent, dataDir)
  const first = await agent.openCodePid()
  process.kill(first, 'SIGKILL')
  await expect.poll(agent.health, { interval: 10 }).toBe('Starting')
  await agent.ready()
  expect([first, ...children].filter(isRunning)).toEqual([])
  expect((await agent.api('/session')).json()).toHaveLength(1)
})

test('SIGTERM stops OpenCode, its tools and its terminals', async () => {
  const dataDir = await makeCollection()
  const agent = await startAgent(dataDir)
  const pids = [await agent.openCodePid(), ...(await startChildren(agent, dataDir))]
  expect((await agent.stop()).exitCode).toBe(0)
  await expect.poll(() => pids.filter(isRunning)).toEqual([])
})

test('a frozen OpenCode is reported and replaced', async () => {
  const agent = await startAgent(await makeCollection(), { env: { ARCHIVEBOX_AGENT_HUNG_SECONDS: '4' } })
  const frozen = await agent.openCodePid()
  process.kill(frozen, 'SIGSTOP')
  await expect.poll(agent.health).toBe('OpenCodeFailing')
  await agent.ready()
  expect(isRunning(frozen)).toBe(false)
})

const BROKEN = [
  ['is not JSON', '{\n  "provider": { "x": { "options": { "apiKey": "sk-private" '],
  ['breaks the schema', '{ "username": "sk-private", "model": 7 }'],
]

test.each(BROKEN)('a config file that %s is reported without its text, and picked up once mended', async (_, text) => {
  const file = 'opencode/config/opencode/opencode.jsonc'
  const dataDir = await makeCollection({ [file]: text })
  const agent = await launchAgent(dataDir)
  await expect.poll(agent.health).toBe('OpenCodeConfigInvalid')
  expect(await readFile(join(dataDir, file), 'utf8')).toBe(text)
  await writeFile(join(dataDir, file), '{}')
  await agent.ready()
  const { all } = await agent.stop()
  expect(all).toContain(file)
  expect(all).not.toContain('sk-private')
})

test("a spec config that breaks OpenCode's schema is reported", async () => {
  const agent = await launchAgent(await makeCollection(), { config: { model: 7 } })
  await expect.poll(agent.health).toBe('OpenCodeConfigInvalid')
})

test('a config file saved with a byte order mark and CRLF is read', async () => {
  const dataDir = await makeCollection({
    'opencode/config/opencode/opencode.json': '\uFEFF{\r\n"username": "windows"\r\n}\r\n',
  })
  const agent = await startAgent(dataDir)
  expect((await agent.api('/config')).json().username).toBe('windows')
})

test('nothing is written into a folder until it is a collection', async () => {
  const dataDir = await makeCollection()
  await rm(join(dataDir, 'index.sqlite3'))
  const agent = await launchAgent(dataDir)
  await expect.poll(agent.health).toBe('CollectionUninitialised')
  expect(await readdir(dataDir)).toEqual([])
  await writeFile(join(dataDir, 'ArchiveBox.conf'), '')
  await agent.ready()
})

test('OpenCode does not start on a collection whose .ignore cannot be written', async () => {
  const dataDir = await makeCollection()
  await mkdir(join(dataDir, '.ignore'))
  const agent = await launchAgent(dataDir)
  await expect.poll(agent.health).toBe('CollectionUnwritable')
  await expect(agent.api('/session')).rejects.toThrow('ECONNREFUSED')
})

test('it stays while ArchiveBox answers, and leaves when ArchiveBox has gone', async () => {
  const agent = await startAgent(await makeCollection(), { env: { ARCHIVEBOX_AGENT_GONE_SECONDS: '3' } })
  await setTimeout(4000)
  expect(await agent.health()).toBe('Ready')
  const opencode = await agent.openCodePid()
  agent.fixtures.close()
  expect((await agent.supervisor).exitCode).toBe(EXIT_ARCHIVEBOX_GONE)
  expect(isRunning(opencode)).toBe(false)
})
