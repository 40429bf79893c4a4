// Compresses the gateway's static files once, and lists them for gateway/static-files.ts.
import { createHash } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { brotliCompress, constants, gzip } from 'node:zlib'
import { MANIFEST_FILE, type Encoding, type Manifest, type StaticFile } from '../gateway/static-files.ts'
import { OPENCODE_VERSION } from './opencode-binary.ts'

export interface Source {
  path: string
  content: Buffer
  headers: Record<string, string>
  /** `best` is slow, and worth it for what a first visit waits for. */
  compression: 'best' | 'quick' | 'none'
}

/** The same as the stock plugin's. Names cannot be trusted for longer: our edits change files that keep theirs. */
export const CACHED = 'private, max-age=3600'
export const REVALIDATED = 'private, no-cache'

const COMPRESSIBLE = /^text\/|javascript|json|svg|wasm|ttf/

async function encode({ content, headers, compression }: Source): Promise<[Encoding, Buffer][]> {
  if (compression === 'none' || !COMPRESSIBLE.test(headers['content-type'] ?? '')) return [['identity', content]]
  const [br, zipped] = await Promise.all([
    promisify(brotliCompress)(content, {
      params: { [constants.BROTLI_PARAM_QUALITY]: compression === 'best' ? 11 : 6 },
    }),
    promisify(gzip)(content, { level: 9 }),
  ])
  return [
    ['br', br],
    ['gzip', zipped],
    ['identity', content],
  ]
}

export async function writeStaticFiles(folder: string, sources: Source[], apiRoots: string[]): Promise<void> {
  await mkdir(folder, { recursive: true })
  const entries = sources.map(async (source): Promise<[string, StaticFile]> => {
    const digest = createHash('sha256').update(source.content).digest('hex').slice(0, 20)
    const encoded = await encode(source)
    // Synchronously, because there are more files than a build may have open.
    for (const [encoding, content] of encoded) writeFileSync(`${folder}/${digest}.${encoding}`, content)
    return [source.path, { digest, encodings: encoded.map(([encoding]) => encoding), headers: source.headers }]
  })
  const manifest: Manifest = {
    files: Object.fromEntries(await Promise.all(entries)),
    apiRoots,
    openCodeVersion: OPENCODE_VERSION,
  }
  await writeFile(`${folder}/${MANIFEST_FILE}`, JSON.stringify(manifest))
}
