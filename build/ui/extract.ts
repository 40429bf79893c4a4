// OpenCode's web UI is inside its binary, with no index. This runs the binary and follows every file name from the first page.
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import { Pool } from 'undici'
import { openCodeBinary } from '../opencode-binary.ts'

export interface UiFile {
  type: string
  content: Buffer
}

export interface Ui {
  /** By path from the server's root. */
  files: Map<string, UiFile>
  contentSecurityPolicy: string
  apiRoots: string[]
}

export const INDEX = '/index.html'
export const isText = (type: string): boolean => /html|javascript|css|manifest/.test(type)

const FILE_NAME =
  /["'`(]((?:\.?\/)?[\w@./-]+\.(?:aac|css|gif|ico|jpg|js|json|mp3|mp4|otf|png|svg|ttf|wasm|wav|webmanifest|webp|woff2?))(?=["'`)?#])/g

export async function extractUi(): Promise<Ui> {
  const home = await mkdtemp(join(tmpdir(), 'opencode-ui-'))
  const server = execa(openCodeBinary(), ['serve', '--port', '0'], {
    cwd: home,
    env: { HOME: home, OPENCODE_DISABLE_MODELS_FETCH: 'true' },
    extendEnv: false,
    reject: false,
    timeout: 300_000,
  })
  try {
    for await (const line of createInterface(server.stdout)) {
      const origin = /listening on (http\S+)/.exec(line)?.[1]
      if (origin) return await crawl(origin)
    }
    throw new Error(`OpenCode did not start: ${(await server).stderr}`)
  } finally {
    server.kill()
    await server
    await rm(home, { recursive: true, force: true })
  }
}

async function crawl(origin: string): Promise<Ui> {
  const pool = new Pool(origin, { connections: 8 })
  const files = new Map<string, UiFile>()
  const asked = new Set<string>()
  let contentSecurityPolicy = ''

  async function visit(path: string): Promise<void> {
    if (asked.has(path)) return
    asked.add(path)
    const { statusCode, headers, body } = await pool.request({ method: 'GET', path })
    const content = Buffer.from(await body.arrayBuffer())
    const type = String(headers['content-type'])
    if (path === INDEX) contentSecurityPolicy = String(headers['content-security-policy'])
    // Any name that is not a file gets the index page.
    else if (statusCode !== 200 || type.startsWith('text/html')) return
    files.set(path, { type, content })
    if (!isText(type)) return
    const names = [...content.toString().matchAll(FILE_NAME)].map(([, name = '']) => name)
    // The bundler's preload lists name files from the root, without a leading slash.
    const paths = names.map((name) => new URL(name, name.startsWith('assets/') ? origin : origin + path).pathname)
    await Promise.all(paths.map(visit))
  }

  try {
    await visit(INDEX)
    const api = (await (await pool.request({ method: 'GET', path: '/doc' })).body.json()) as { paths: object }
    const apiRoots = [...new Set(['doc', ...Object.keys(api.paths).map((path) => path.split('/')[1] ?? '')])]
    return { files: new Map([...files].sort(([a], [b]) => a.localeCompare(b))), contentSecurityPolicy, apiRoots }
  } finally {
    await pool.close()
  }
}
