import { stripVTControlCharacters } from 'node:util'
import type { Logger } from '../lib/log.ts'

const CONFIG_COMPLAINT = /Config file at .* is not valid|Configuration is invalid/
const QUOTE_START = '--- JSONC Input ---'
const QUOTE_END = '--- End ---'
const POSITION = /\w+ at line \d+, column \d+/g

/** Logs what OpenCode prints. Its complaint about a config file quotes the whole file, keys and all, so that is left out. */
export class OpenCodeOutput {
  refusedConfig = false
  readonly #log: Logger
  #quoting = false

  constructor(log: Logger) {
    this.#log = log
  }

  add(printed: string): void {
    const line = stripVTControlCharacters(printed)
    this.refusedConfig ||= CONFIG_COMPLAINT.test(line)
    const quoteAt = this.#quoting ? 0 : line.indexOf(QUOTE_START)
    this.#quoting = quoteAt >= 0 && !line.includes(QUOTE_END)
    const kept = quoteAt < 0 ? line : line.slice(0, quoteAt) + (line.slice(quoteAt).match(POSITION) ?? []).join('; ')
    if (kept.trim()) this.#log.warn({ from: 'opencode' }, kept)
  }
}
