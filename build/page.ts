import { readFile } from 'node:fs/promises'
import { basename, extname } from 'node:path'
import { build } from 'esbuild'
import { AGENT_PAGE, PAGE_FILES } from '../lib/routes.ts'
import { REVALIDATED, type Source } from './static-files.ts'

const TYPES: Record<string, string> = { '.js': 'text/javascript; charset=utf-8', '.css': 'text/css; charset=utf-8' }
const POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

export async function agentPage(): Promise<Source[]> {
  const { outputFiles } = await build({
    entryPoints: { page: 'gateway/page/main.tsx' },
    outdir: '/',
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  })
  const html = (await readFile('gateway/page/index.html', 'utf8')).replaceAll('%PAGE_FILES%', PAGE_FILES)
  return [
    {
      path: AGENT_PAGE,
      content: Buffer.from(html),
      headers: {
        'content-type': 'text/html; charset=utf-8',
        'cache-control': 'no-store',
        'content-security-policy': POLICY,
        'x-frame-options': 'DENY',
      },
      compression: 'best' as const,
    },
    ...outputFiles.map(({ path, contents }) => ({
      path: `${PAGE_FILES}/${basename(path)}`,
      content: Buffer.from(contents),
      headers: { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream', 'cache-control': REVALIDATED },
      compression: 'best' as const,
    })),
  ]
}
