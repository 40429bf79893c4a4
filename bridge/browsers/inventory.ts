import { mkdir } from 'node:fs/promises'
import { basename } from 'node:path'
import * as z from 'zod/mini'
import type { Browser, BrowserList, Selection } from '../../lib/browser-protocol.ts'
import { replaceFile } from '../../lib/files.ts'
import { stateFolder } from '../../lib/state-folder.ts'
import type { ArchiveBoxServer } from '../archivebox-server.ts'
import { readPublishedJson, watchPublished } from '../published-file.ts'
import { liveFolders, liveRoot, publishedBrowser, TABS_FILE, type PublishedBrowser } from './published.ts'
import { Sources } from './sources.ts'

/** The death of an owner changes no file. */
const LIFETIME_MS = 1000

const selection = z.object({ id: z.string(), target_id: z.nullable(z.string()) })

export interface LiveBrowser {
  browser: Browser
  published: PublishedBrowser
}

export interface Survey extends BrowserList {
  server: ArchiveBoxServer
  live: LiveBrowser[]
  /** The list route's reply. */
  json: string
}

/** The live browsers and the selected tab. The files are read again once one changes, and not at every poll. */
export class Inventory {
  readonly #reachServer: () => Promise<ArchiveBoxServer>
  readonly #sources = new Sources()
  #current: { survey: Promise<Survey>; outdated: AbortController } | undefined

  constructor(reachServer: () => Promise<ArchiveBoxServer>) {
    this.#reachServer = reachServer
  }

  read(): Promise<Survey> {
    if (!this.#current || this.#current.outdated.signal.aborted) {
      const outdated = new AbortController()
      setTimeout(() => outdated.abort(), LIFETIME_MS).unref()
      this.#current = { outdated, survey: this.#reachServer().then((server) => this.#survey(server, outdated)) }
    }
    return this.#current.survey
  }

  /** For a caller that is about to act on the answer. */
  readAfresh(): Promise<Survey> {
    this.#current?.outdated.abort()
    return this.read()
  }

  async select({ server, selected }: Survey, wanted: Selection): Promise<void> {
    if (selected?.id === wanted.id && selected.target_id === wanted.target_id) return
    const state = stateFolder(server.dataDir)
    await mkdir(state.root, { recursive: true })
    await replaceFile(state.selection, JSON.stringify(wanted))
    this.#current?.outdated.abort()
  }

  /** Each folder is watched before it is read, so no change falls between. */
  #survey(server: ArchiveBoxServer, outdated: AbortController): Survey {
    const watch = (folder: string, name?: string) =>
      watchPublished(folder, name, outdated.signal, () => outdated.abort())
    const state = stateFolder(server.dataDir)
    watch(state.root, basename(state.selection))
    watch(liveRoot(server.tmpDir))
    const found = liveFolders(server.tmpDir).flatMap((folder) => {
      watch(folder, TABS_FILE)
      return publishedBrowser(folder) ?? []
    })
    if (found.length > 0) this.#sources.refresh()
    const live = found.map((published): LiveBrowser => {
      const { id, cdp_url, pid = null, tabs } = published
      return { published, browser: { id, cdp_url, sources: this.#sources.of(published), pid, available: true, tabs } }
    })
    const list: BrowserList = {
      browsers: live.map(({ browser }) => browser),
      selected: selection.safeParse(readPublishedJson(state.selection)).data ?? null,
    }
    return { ...list, server, live, json: JSON.stringify(list) }
  }
}
