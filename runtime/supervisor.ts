import { randomUUID } from 'node:crypto'
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import { ANY_ADDRESS } from '../lib/address.ts'
import type { AgentHealth, AgentSettings } from '../lib/agent-protocol.ts'
import { basicAuthorization } from '../lib/credentials.ts'
import type { Logger } from '../lib/log.ts'
import { pause } from '../lib/program.ts'
import { writeCaBundle } from './ca-bundle.ts'
import { isCollection, keepUpCollection, prepareCollection } from './collection.ts'
import { RUN_VARIABLE, stopDescendants } from './descendants.ts'
import { oomKills } from './oom-kills.ts'
import { openCodeEnvironment, writeInstructions } from './opencode-environment.ts'
import { OpenCodeOutput } from './opencode-output.ts'
import { poll } from './poll.ts'
import type { Wakefulness } from './wakefulness.ts'
import { closeTerminals, workInProgress } from './work-in-progress.ts'

const FIRST_RESTART_MS = 250
const LAST_RESTART_MS = 10_000
/** A run that lasts this long resets the backoff. */
const STEADY_MS = 60_000
const CHECK_EVERY_MS = 2000
const WORK_EVERY_MS = 1000
/** For open pages to hear that their terminals have ended. */
const FAREWELL_MS = 500
const PROVIDERS_EVERY_MS = 20_000
const CHECK_TIMEOUT_MS = 10_000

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
    const { settings, inherited, port, password, log } = this.#options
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
    await Promise.race([listening.promise, pause(CHECK_TIMEOUT_MS, over)])
    void this.#keepUp(over)
    void this.#leaveWhenIdle(run, over)
    const found = await Promise.race([this.#watch(over, output), this.#watchProviders(over)])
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

  async #keepUp(over: AbortSignal): Promise<void> {
    const { settings, log } = this.#options
    let failing = false
    for (await pause(CHECK_EVERY_MS, over); !over.aborted; await pause(CHECK_EVERY_MS, over)) {
      try {
        this.serverPassword = await keepUpCollection(settings.dataDir)
        failing = false
      } catch (error) {
        if (!failing) log.warn({ err: error }, "cannot keep the collection's .ignore and instructions current")
        failing = true
      }
    }
  }

  #ask(path: string, timeoutMs: number, over: AbortSignal) {
    const { port, password } = this.#options
    return poll(`http://127.0.0.1:${port}${path}`, timeoutMs, basicAuthorization(password), over)
  }

  /** An agent that fails never sleeps, so that its runtime goes on saying what is wrong. */
  async #leaveWhenIdle(run: string, over: AbortSignal): Promise<void> {
    const { wakefulness, log } = this.#options
    const started = Date.now()
    for (await pause(CHECK_EVERY_MS, over); !over.aborted; await pause(WORK_EVERY_MS, over)) {
      if (this.health !== 'Ready') continue
      const now = performance.now()
      const departure = wakefulness.observe(
        await workInProgress(run, started, (path) => this.#ask(path, CHECK_TIMEOUT_MS, over)),
        now,
      )
      if (!departure) continue
      log.info({ departure }, 'nothing is in progress; leaving')
      if (closeTerminals(run)) await pause(FAREWELL_MS, over)
      return this.#leaving.abort()
    }
  }

  /** A request that is cut off while OpenCode loads its providers leaves them broken for good, with all else well. */
  async #watchProviders(over: AbortSignal): Promise<AgentHealth | undefined> {
    const { hungMs, log } = this.#options
    for (await pause(CHECK_EVERY_MS, over); !over.aborted; await pause(PROVIDERS_EVERY_MS, over)) {
      const reply = await this.#ask('/config/providers', hungMs, over)
      if (reply?.status !== 500) continue
      log.error('OpenCode cannot list its providers')
      return 'OpenCodeFailing'
    }
    return undefined
  }

  /** Keeps `health` true to what OpenCode does. Returns when the signal aborts, or with the reason for a restart. */
  async #watch(over: AbortSignal, output: OpenCodeOutput): Promise<AgentHealth | undefined> {
    const { hungMs, log } = this.#options
    let answered = performance.now()
    let served = false
    for (;;) {
      // /global/health stays 200 with a broken configuration or a hung plugin install. Listing sessions does not.
      const reply = await this.#ask('/session?limit=1', Math.min(CHECK_TIMEOUT_MS, hungMs), over)
      if (over.aborted) return undefined
      if (reply?.status === 200) {
        if (this.health !== 'Ready') log.info('OpenCode is ready')
        this.health = 'Ready'
        answered = performance.now()
        served = true
      } else if (reply?.status === 400) {
        // OpenCode remembers a failed load, so only a new process sees the mended file.
        output.add(reply.body)
        return 'OpenCodeConfigInvalid'
      } else {
        if (served || reply) this.health = 'OpenCodeFailing'
        if (performance.now() - answered > hungMs) {
          log.error({ status: reply?.status }, `OpenCode has not served for ${hungMs / 1000} s`)
          return 'OpenCodeFailing'
        }
      }
      await pause(served || reply ? CHECK_EVERY_MS : 100, over)
    }
  }
}
