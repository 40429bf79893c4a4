import { readFile, writeFile } from 'node:fs/promises'
import { z } from 'zod'
import {
  agentSettings,
  EXIT_ARCHIVEBOX_GONE,
  EXIT_ASLEEP,
  EXIT_OUT_OF_MEMORY,
  OPENCODE_PORT,
  SETTINGS_DIR,
  SETTINGS_FILE,
  SUPERVISOR_PORT,
} from '../lib/agent-protocol.ts'
import { basicAuthorization, bridgeToken, openCodePassword, passwordDigest } from '../lib/credentials.ts'
import { limitMs } from '../lib/time.ts'
import { createLog, logLevel } from '../lib/log.ts'
import { aborted, port, readEnvironment, stopSignal } from '../lib/program.ts'
import { whenArchiveBoxIsGone } from './archivebox-watch.ts'
import { serveAttachments } from './browsers/attachments.ts'
import { Relays } from './browsers/relays.ts'
import { attachSocket, bridgeAddressFile, type BridgeAddress } from './commands/bridge-connection.ts'
import { serveHealth } from './health-server.ts'
import { Supervisor } from './supervisor.ts'
import { Wakefulness } from './wakefulness.ts'

// All under one prefix, because the rest of the environment belongs to the administrator and goes to OpenCode.
const env = readEnvironment(
  z.object({
    ARCHIVEBOX_AGENT_KEY: z.string().min(1),
    ARCHIVEBOX_AGENT_POD_UID: z.string().min(1),
    ARCHIVEBOX_AGENT_SETTINGS: z.string().default(`${SETTINGS_DIR}/${SETTINGS_FILE}`),
    ARCHIVEBOX_AGENT_OPENCODE_PORT: port.default(OPENCODE_PORT),
    ARCHIVEBOX_AGENT_SUPERVISOR_PORT: port.default(SUPERVISOR_PORT),
    ARCHIVEBOX_AGENT_GONE_SECONDS: z.coerce.number().positive().default(120),
    ARCHIVEBOX_AGENT_HUNG_SECONDS: z.coerce.number().positive().default(90),
    ARCHIVEBOX_AGENT_LOG_LEVEL: logLevel,
  }),
)
const log = createLog('supervisor', env.ARCHIVEBOX_AGENT_LOG_LEVEL)
const settings = agentSettings.parse(JSON.parse(await readFile(env.ARCHIVEBOX_AGENT_SETTINGS, 'utf8')))
const bridge: BridgeAddress = {
  origin: settings.bridgeOrigin,
  token: bridgeToken(env.ARCHIVEBOX_AGENT_KEY),
  dataDir: settings.dataDir,
}
await writeFile(bridgeAddressFile(process.env), JSON.stringify(bridge), { mode: 0o600 })
const password = openCodePassword(env.ARCHIVEBOX_AGENT_KEY, env.ARCHIVEBOX_AGENT_POD_UID)
const wakefulness = new Wakefulness(limitMs(settings.idleTimeout), performance.now())
const supervisor = new Supervisor({
  settings,
  wakefulness,
  inherited: process.env,
  port: env.ARCHIVEBOX_AGENT_OPENCODE_PORT,
  password,
  hungMs: env.ARCHIVEBOX_AGENT_HUNG_SECONDS * 1000,
  log,
})
const gone = whenArchiveBoxIsGone(settings.archiveboxOrigin, env.ARCHIVEBOX_AGENT_GONE_SECONDS * 1000, log)
await serveHealth({
  port: env.ARCHIVEBOX_AGENT_SUPERVISOR_PORT,
  podUid: env.ARCHIVEBOX_AGENT_POD_UID,
  authorization: basicAuthorization(password),
  wakefulness,
  report: () => ({
    health: supervisor.health,
    passwordDigest: supervisor.serverPassword && passwordDigest(env.ARCHIVEBOX_AGENT_KEY, supervisor.serverPassword),
  }),
})
const relays = new Relays(bridge)
await serveAttachments(attachSocket(process.env), bridge, relays)
const stop = new AbortController()
// The browser clients go first, so that they can close the tabs that they keep for themselves.
void aborted(AbortSignal.any([stopSignal(), gone, supervisor.leaving]))
  .then(() => relays.closeAll())
  .then(() => stop.abort())
await supervisor.run(stop.signal)
if (supervisor.outOfMemory) process.exit(EXIT_OUT_OF_MEMORY)
process.exit(gone.aborted ? EXIT_ARCHIVEBOX_GONE : wakefulness.departure === 'asleep' ? EXIT_ASLEEP : 0)
