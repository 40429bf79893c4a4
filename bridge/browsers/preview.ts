// Chrome's owner films a tab for as long as a demand file for it stays fresh, and leaves each frame in a mailbox file.
import { randomUUID } from 'node:crypto'
import { closeSync, constants, openSync, rmSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { lineOf } from '../../lib/browser-protocol.ts'
import { parsePublished, readPublished, watchPublished } from '../published-file.ts'
import { publishedBrowser, TABS_FILE, type PublishedBrowser } from './published.ts'

/** The owner drops a demand that is 5 s old. */
const RENEW_MS = 1000

export interface Viewer {
  frame(line: Buffer): void
  notice(line: string): void
  /** With the last line. */
  end(line: string): void
}

/** One tab's frames, for all of its viewers. */
class Preview {
  readonly over = new AbortController()
  readonly #viewers = new Set<Viewer>()
  readonly #browser: PublishedBrowser
  readonly #targetId: string
  readonly #demandFile: string
  #documentId: number | undefined
  #navigation: string | undefined
  #frame: Buffer | undefined

  constructor(browser: PublishedBrowser, targetId: string) {
    this.#browser = browser
    this.#targetId = targetId
    this.#demandFile = join(browser.folder, 'viewers', `${randomUUID()}.json`)
  }

  add(viewer: Viewer): void {
    this.#viewers.add(viewer)
    if (this.#viewers.size === 1) return this.#start()
    if (this.#navigation) viewer.notice(this.#navigation)
    if (this.#frame) viewer.frame(this.#frame)
  }

  remove(viewer: Viewer): void {
    if (this.#viewers.delete(viewer) && this.#viewers.size === 0) this.over.abort()
  }

  #start(): void {
    const { signal } = this.over
    const timer = setInterval(() => this.#renew(), RENEW_MS)
    signal.addEventListener('abort', () => {
      clearInterval(timer)
      try {
        rmSync(this.#demandFile)
      } catch {
        // The owner has, or will.
      }
    })
    watchPublished(this.#browser.folder, TABS_FILE, signal, () => this.#readTab())
    watchPublished(join(this.#browser.folder, 'frames'), `${this.#targetId}.json`, signal, () => this.#readFrame())
    this.#renew()
  }

  #renew(): void {
    try {
      // Written over in place: truncated first, it could be read as no demand, and the filming would restart.
      const file = openSync(this.#demandFile, constants.O_WRONLY | constants.O_CREAT | constants.O_NONBLOCK)
      try {
        writeSync(file, JSON.stringify({ cdp_url: this.#browser.cdp_url, target_id: this.#targetId }))
      } finally {
        closeSync(file)
      }
    } catch {
      return this.#end('The browser has closed, or its preview cannot be asked for.')
    }
    this.#readTab()
  }

  #readTab(): void {
    const browser = publishedBrowser(this.#browser.folder)
    const tab = browser?.tabs.find(({ target_id }) => target_id === this.#targetId)
    if (!tab) return this.#end(browser ? 'The tab has closed.' : 'The browser has closed.')
    if (!tab.available) return this.#end('The tab has crashed.')
    if (tab.preview_error) return this.#end('Chrome could not film this tab. It is tried again at its next page.')
    if (tab.document_id !== this.#documentId) {
      this.#documentId = tab.document_id
      this.#navigation = lineOf({ type: 'navigation', url: tab.url })
      this.#frame = undefined
      for (const viewer of this.#viewers) viewer.notice(this.#navigation)
    }
    this.#readFrame()
  }

  #readFrame(): void {
    const frame = readPublished(join(this.#browser.folder, 'frames', `${this.#targetId}.json`))
    if (!frame || this.#frame?.equals(frame) || frame.indexOf('\n') !== frame.length - 1) return
    if ((parsePublished(frame) as { document_id?: unknown } | null | undefined)?.document_id !== this.#documentId)
      return
    this.#frame = frame
    for (const viewer of this.#viewers) viewer.frame(frame)
  }

  #end(message: string): void {
    this.over.abort()
    for (const viewer of this.#viewers) viewer.end(lineOf({ type: 'unavailable', message }))
    this.#viewers.clear()
  }
}

export class Previews {
  readonly #open = new Map<string, Preview>()

  /** Gives the function to call when the viewer leaves. */
  watch(browser: PublishedBrowser, targetId: string, viewer: Viewer): () => void {
    const key = `${browser.id}/${targetId}`
    const preview = this.#open.get(key) ?? new Preview(browser, targetId)
    if (!this.#open.has(key)) preview.over.signal.addEventListener('abort', () => this.#open.delete(key))
    this.#open.set(key, preview)
    preview.add(viewer)
    return () => preview.remove(viewer)
  }
}
