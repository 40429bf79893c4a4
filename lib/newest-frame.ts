/**
 * Sends a preview to one viewer, a line at a time. While a line is on its way, a newer frame replaces the one that
 * waits, so a slow viewer costs no memory and gets no backlog.
 */
export class NewestFrame {
  readonly #write: (line: string | Buffer, done: () => void) => void
  #notice: string | undefined
  #frame: Buffer | undefined
  #writing = false

  constructor(write: (line: string | Buffer, done: () => void) => void) {
    this.#write = write
  }

  frame(line: Buffer): void {
    this.#frame = line
    this.#flush()
  }

  /** A navigation, or the end. Either outdates all that waits. */
  notice(line: string): void {
    this.#notice = line
    this.#frame = undefined
    this.#flush()
  }

  #flush(): void {
    const line = this.#notice ?? this.#frame
    if (this.#writing || line === undefined) return
    if (line === this.#frame) this.#frame = undefined
    this.#notice = undefined
    this.#writing = true
    this.#write(line, () => {
      this.#writing = false
      this.#flush()
    })
  }
}
