// Serves what the build prepared: OpenCode's UI, rewritten for the mount, and the agent page. Neither comes from a pod.
import { readFile } from 'node:fs/promises'
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http'
import { join } from 'node:path'
import Negotiator from 'negotiator'

export const MANIFEST_FILE = 'manifest.json'

/** In the manifest, stands before the paths of the UI as it is in the binary. The stock plugin makes its own edits. */
export const UNEDITED_UI = 'unedited:'

export type Encoding = 'br' | 'gzip' | 'identity'

export interface StaticFile {
  /** Of the content. The file on disk is `<digest>.<encoding>`. */
  digest: string
  /** Best first. */
  encodings: Encoding[]
  headers: Record<string, string>
}

export interface Manifest {
  /** By URL path. */
  files: Record<string, StaticFile>
  /** The first path segments of OpenCode's API. */
  apiRoots: string[]
  openCodeVersion: string
}

export class StaticFiles {
  readonly openCodeVersion: string
  readonly #folder: string
  readonly #files: Map<string, StaticFile>
  readonly #apiRoots: Set<string>
  /** Bounded by the size of the folder, and a browser uses only a few megabytes of it. */
  readonly #contents = new Map<string, Buffer>()

  constructor(folder: string, { files, apiRoots, openCodeVersion }: Manifest) {
    this.openCodeVersion = openCodeVersion
    this.#folder = folder
    this.#files = new Map(Object.entries(files))
    this.#apiRoots = new Set(apiRoots)
  }

  static async open(folder: string): Promise<StaticFiles> {
    return new StaticFiles(folder, JSON.parse(await readFile(join(folder, MANIFEST_FILE), 'utf8')) as Manifest)
  }

  find(path: string): StaticFile | undefined {
    return this.#files.get(path)
  }

  isOpenCodeApi(path: string): boolean {
    return this.#apiRoots.has(path.split('/', 2)[1] ?? '')
  }

  async send(
    file: StaticFile,
    request: IncomingMessage,
    response: ServerResponse,
    extra?: OutgoingHttpHeaders,
  ): Promise<void> {
    const etag = `W/"${file.digest}"`
    const headers = { ...file.headers, ...extra, etag, vary: 'Accept-Encoding', 'x-content-type-options': 'nosniff' }
    if (request.headers['if-none-match']?.includes(`"${file.digest}"`))
      return void response.writeHead(304, headers).end()

    const accepted = new Negotiator(request).encodings(file.encodings)
    const encoding = file.encodings.find((name) => accepted.includes(name)) ?? 'identity'
    const name = `${file.digest}.${encoding}`
    const content = this.#contents.get(name) ?? (await readFile(join(this.#folder, name)))
    this.#contents.set(name, content)
    response
      .writeHead(200, {
        ...headers,
        'content-length': content.length,
        ...(encoding !== 'identity' && { 'content-encoding': encoding }),
      })
      .end(content)
  }
}
