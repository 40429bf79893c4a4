import { randomUUID } from 'node:crypto'
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import { ANY_ADDRESS } from '../lib/address.ts'
import type { AgentHealth, AgentSettings } from '../lib/agent-protocol.ts'
import type { Logger } from '../lib/log.ts'
import { pause } from '../lib/program.ts'
import { writeCaBundle } from './ca-bundle.ts'
import { isCollection, keepUpCollection, keepUpUntil, prepareCollection } from './collection.ts'
import { awaitDeparture } from './departure.ts'
import { RUN_VARIABLE, stopDescendants } from './descendants.ts'
import { oomKills } from './oom-kills.ts'
import { openCodeEnvironment, writeInstructions } from './opencode-environment.ts'
import { OpenCodeOutput } from './opencode-output.ts'
import { askerOf } from './opencode-run.ts'
import { watchHealth, watchProviders } from './opencode-watch.ts'
import type { Wakefulness } from './wakefulness.ts'

const FIRST_RESTART_MS = 250
const LAST_RESTART_MS = 10_000
/** A run that lasts this long resets the backoff. */
const STEADY_MS = 60_000
const LISTEN_TIMEOUT_MS = 10_000

export interface SupervisorOptions {
  settings: AgentSettings
  wakefulness: Wakefulness
  inherited: NodeJS.ProcessEnv
  port: number
  password: string
  /** How long OpenCode may stay silent before it is restarted. */
  hungMs: number
  log: Logger
}

/** Keeps one OpenCode server running on the collection, and knows whether it can serve. */
export class Supervisor {
  health: AgentHealth = 'Starting'
  /** The content of the collection's `server_password`, once it is known. */
  serverPassword: string | undefined
  outOfMemory = false
  readonly #options: SupervisorOptions
  readonly #leaving = new AbortController()

  constructor(options: SupervisorOptions) {
    this.#options = options
  }

  /** Aborts once the agent has decided to sleep or retire, or has run out of memory. */
  get leaving(): AbortSignal {
    return this.#leaving.signal
  }

  /** Resolves once the signal has aborted and nothing that OpenCode started is left. */
  async run(stop: AbortSignal): Promise<void> {
    let delay = FIRST_RESTART_MS
    while (!stop.aborted) {
      const began = performance.now()
      if (await this.#prepare()) await this.#serve(stop)
      if (performance.now() - began > STEADY_MS) delay = FIRST_RESTART_MS
      await pause(delay, stop)
      delay = Math.min(delay * 2, LAST_RESTART_MS)
    }
  }

  async #prepare(): Promise<boolean> {
    const { settings, log } = this.#options
    try {
      if (!(await writeCaBundle(settings))) {
        this.health = 'CaBundleMissing'
        return false
      }
      if (await isCollection(settings.dataDir)) {
        await Promise.all([prepareCollection(settings.dataDir), writeInstructions(settings)])
        this.serverPassword = await keepUpCollection(settings.dataDir)
        return true
      }
      log.error(`${settings.dataDir} holds no ArchiveBox collection`)
      this.health = 'CollectionUninitialised'
    } catch (error) {
      log.error({ err: error }, 'cannot write to the collection')
      this.health = 'CollectionUnwritable'
    }
    return false
  }

  async #serve(stop: AbortSignal): Promise<void> {
    const { settings, wakefulness, inherited, port, password, hungMs, log } = this.#options
    const run = randomUUID()
    const killsBefore = await oomKills()
    const opencode = execa(
      'opencode',
      ['serve', '--hostname', ANY_ADDRESS, '--port', String(port), '--print-logs', '--log-level', 'WARN'],
      {
        cwd: settings.dataDir,
        env: { ...openCodeEnvironment(settings, inherited, password), [RUN_VARIABLE]: run },
        extendEnv: false,
        stdin: 'ignore',
        buffer: false,
        reject: false,
        // The supervisor stops it, together with its children.
        cleanup: false,
      },
    )
    const output = new OpenCodeOutput(log)
    createInterface(opencode.stderr).on('line', (line) => output.add(line))
    const ended = new AbortController()
    const listening = Promise.withResolvers<undefined>()
    // Not the promise: that also waits for the output, which a surviving child may hold open.
    for (const event of ['exit', 'error']) opencode.nodeChildProcess.once(event, () => ended.abort())
    opencode.stdout.once('data', listening.resolve)
    const over = AbortSignal.any([stop, ended.signal])
    // OpenCode opens its port before it answers, and drops what arrives in between. It prints a line once it serves.
    await Promise.race([listening.promise, pause(LISTEN_TIMEOUT_MS, over)])
    const running = { mark: run, over, log, ask: askerOf(port, password, over) }
    void keepUpUntil(over, settings.dataDir, log, (password) => (this.serverPassword = password))
    void awaitDeparture(running, wakefulness, () => this.health === 'Ready').then(
      (leaves) => leaves && this.#leaving.abort(),
    )
    const found = await Promise.race([watchHealth(running, hungMs, output, this), watchProviders(running, hungMs)])
    ended.abort()
    const served = this.health === 'Ready'
    if (served) this.health = 'Starting'

    await stopDescendants(run)
    // Something that cleared its environment may still hold these open.
    opencode.stdout.destroy()
    opencode.stderr.destroy()
    const { exitCode, signal, code } = await opencode
    if (stop.aborted) return
    this.outOfMemory = signal === 'SIGKILL' && (await oomKills()) > killsBefore
    if (this.outOfMemory) return this.#leaving.abort()
    log.warn({ exitCode, signal, code }, 'OpenCode will be started again')
    this.health = output.refusedConfig ? 'OpenCodeConfigInvalid' : (found ?? (served ? 'Starting' : 'OpenCodeFailing'))
  }
}
