const NEWLINE = 0x0a
/** Each piece that is held costs hundreds of bytes besides its own, so shorter ones are joined. */
const SHORT_PIECE = 16 * 1024

/** Passes each event on as soon as it is complete, so that a failure never leaves half of one before the error event. */
export class WholeEvents {
  heldBytes = 0
  #held: Buffer[] = []

  /** The events that this chunk completes, if any. */
  add(chunk: Buffer): Buffer | undefined {
    const blankLine = chunk.lastIndexOf('\n\n')
    const closesHeld = chunk[0] === NEWLINE && this.#held.at(-1)?.at(-1) === NEWLINE
    const end = blankLine >= 0 ? blankLine + 2 : Number(closesHeld)
    let complete: Buffer | undefined
    if (end > 0) {
      // A copy, since a slice that waits for a slow client would keep all that was read with it.
      complete = Buffer.concat([...this.#held, chunk.subarray(0, end)])
      this.#held = []
      this.heldBytes = 0
    }
    if (end < chunk.length) this.#hold(chunk.subarray(end))
    return complete
  }

  #hold(piece: Buffer): void {
    const last = this.#held.at(-1)
    if (last && last.length < SHORT_PIECE) this.#held[this.#held.length - 1] = Buffer.concat([last, piece])
    else this.#held.push(piece)
    this.heldBytes += piece.length
  }
}
