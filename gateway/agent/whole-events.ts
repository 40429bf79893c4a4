const NEWLINE = 0x0a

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
      complete = this.#held.length > 0 ? Buffer.concat([...this.#held, chunk.subarray(0, end)]) : chunk.subarray(0, end)
      this.#held = []
      this.heldBytes = 0
    }
    if (end < chunk.length) {
      this.#held.push(chunk.subarray(end))
      this.heldBytes += chunk.length - end
    }
    return complete
  }
}
