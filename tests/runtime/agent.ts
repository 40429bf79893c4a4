import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished } from 'vitest'
import { basicAuthorization, openCodePassword } from '../../lib/credentials.ts'
import { ScriptedModel, scriptedModelConfig } from '../../testbed/fixtures/scripted-model.ts'
import { fixturesServer } from '../../testbed/fixtures/server.ts'
import { conversation } from '../support/conversation.ts'
import { freePort, listen, send } from '../support/http.ts'

async function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true })
    await writeFile(join(folder, name), content)
  }
}

/** A folder that passes for a collection, one level down so that it has an ancestor of its own. */
export async function makeCollection(files = {}) {
  const parent = await mkdtemp(join(tmpdir(), 'collection-'))
  onTestFinished(() => rm(parent, { recursive: true, force: true }))
  await writeFiles(join(parent, 'data'), { 'index.sqlite3': '', ...files })
  return join(parent, 'data')
}

/** Runs the supervisor as the image does, with the scripted model. That server also answers for ArchiveBox. */
export async function launchAgent(dataDir, { settings = {}, env = {}, config, wrapper = [] } = {}) {
  const model = new ScriptedModel()
  const fixtures = fixturesServer(model)
  const origin = `http://127.0.0.1:${await listen(fixtures)}`
  const scratch = await mkdtemp(join(tmpdir(), 'agent-'))
  const [port, supervisorPort] = await Promise.all([freePort(), freePort()])
  const allSettings = {
    dataDir,
    archiveboxOrigin: origin,
    bridgeOrigin: `http://127.0.0.1:${await freePort()}`,
    urls: { base: 'https://a.test', admin: 'https://admin.a.test/admin', api: 'https://api.a.test/api/' },
    config: { ...scriptedModelConfig(origin), ...config },
    instructions: '',
    allowKeylessProvider: false,
    allowSharing: false,
    idleTimeout: '0s',
    ...settings,
  }
  await writeFile(join(scratch, 'settings.json'), JSON.stringify(allSettings))
  const [program, ...args] = [...wrapper, 'tini', '-s', '--', 'node', 'dist/runtime/supervisor.js']
  const supervisor = execa(program, args, {
    extendEnv: false,
    reject: false,
    all: true,
    env: {
      PATH: `${resolve('dist/runtime/bin')}:${process.env.PATH}`,
      TMPDIR: scratch,
      ABX_AGENT_BRIDGE_FILE: join(scratch, 'bridge.json'),
      ARCHIVEBOX_AGENT_KEY: 'key',
      ARCHIVEBOX_AGENT_POD_UID: 'pod',
      ARCHIVEBOX_AGENT_SETTINGS: join(scratch, 'settings.json'),
      ARCHIVEBOX_AGENT_OPENCODE_PORT: String(port),
      ARCHIVEBOX_AGENT_SUPERVISOR_PORT: String(supervisorPort),
      ...env,
    },
  })
  const password = openCodePassword('key', 'pod')
  const authorization = basicAuthorization(password)
  const api = (path, options = {}) => send(port, path, { ...options, headers: { authorization } })
  const childOf = async (pid) => Number((await readFile(`/proc/${pid}/task/${pid}/children`, 'utf8')).split(' ')[0])
  // Under a wrapper, tini is the wrapper's child.
  const init = async () => (wrapper.length > 0 ? childOf(supervisor.pid) : supervisor.pid)

  let stopping
  const agent = {
    supervisor,
    model,
    fixtures,
    port,
    supervisorPort,
    password,
    authorization,
    api,
    ...conversation(api),
    health: () =>
      send(supervisorPort, '/ready').then(
        ({ headers }) => headers['x-agent-health'],
        () => 'no answer',
      ),
    ready: () => expect.poll(agent.health, { timeout: 60_000, interval: 25 }).toBe('Ready'),
    openCodePid: async () => childOf(await childOf(await init())),
    stop: () =>
      (stopping ??= (async () => {
        if (supervisor.nodeChildProcess.exitCode === null) process.kill(await init(), 'SIGTERM')
        const result = await supervisor
        fixtures.close().closeAllConnections()
        await rm(scratch, { recursive: true, force: true })
        return result
      })()),
  }
  onTestFinished(async ({ task }) => {
    const { all } = await agent.stop()
    if (task.result?.state === 'fail') console.error(all)
  })
  return agent
}

export async function startAgent(dataDir, options) {
  const agent = await launchAgent(dataDir, options)
  await agent.ready()
  return agent
}
