import type { Browser } from '../../lib/browser-protocol.ts'
import { Cdp, dialChrome } from './cdp.ts'

const MAX_PIXELS = 8192

/** A connection of the bridge's own to one tab. */
export class AttachedTab {
  readonly cdp: Cdp
  readonly #targetId: string
  readonly #sessionId: string

  constructor(cdp: Cdp, targetId: string, sessionId: string) {
    this.cdp = cdp
    this.#targetId = targetId
    this.#sessionId = sessionId
  }

  static async open(browser: Browser, targetId: string): Promise<AttachedTab> {
    const cdp = new Cdp(await dialChrome(browser))
    try {
      const { sessionId } = await cdp.call<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true })
      return new AttachedTab(cdp, targetId, sessionId)
    } catch (error) {
      cdp.socket.terminate()
      throw error
    }
  }

  call<Result>(method: string, params: object): Promise<Result> {
    return this.cdp.call(method, params, this.#sessionId)
  }

  /**
   * Gives the page's size, with its scroll bars, once a frame shows all of it. `persona open` maximises the window, which
   * with no display makes it 800 by 600, while the page keeps its configured size. Frames would show one corner of that.
   */
  async fitWindow(): Promise<{ width: number; height: number }> {
    const { result } = await this.call<{ result: { value: [number, number, boolean] } }>('Runtime.evaluate', {
      expression: '[innerWidth, innerHeight, outerWidth < innerWidth || outerHeight < innerHeight]',
      returnByValue: true,
    })
    const [width, height, isCropped] = result.value
    // The page may have lied.
    if (isCropped && width <= MAX_PIXELS && height <= MAX_PIXELS) {
      const { windowId } = await this.cdp.call<{ windowId: number }>('Browser.getWindowForTarget', {
        targetId: this.#targetId,
      })
      await this.cdp.call('Browser.setWindowBounds', { windowId, bounds: { windowState: 'normal' } })
      await this.cdp.call('Browser.setContentsSize', { windowId, width, height })
    }
    return { width, height }
  }
}
