/** Where a request's time went, for its Server-Timing header. */
export class StepTimes {
  readonly #steps: string[] = []

  get header(): string {
    return this.#steps.join(', ')
  }

  async time<T>(name: string, step: () => Promise<T>): Promise<T> {
    const began = performance.now()
    const result = await step()
    this.#steps.push(`${name};dur=${(performance.now() - began).toFixed(2)}`)
    return result
  }
}
