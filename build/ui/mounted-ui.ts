import { createHash } from 'node:crypto'
import { buildSync } from 'esbuild'
import { MOUNT } from '../../lib/routes.ts'
import { CACHED, type Source } from '../static-files.ts'
import { applyEdits, ENTRY_EDITS } from './edits.ts'
import { INDEX, isText, type Ui } from './extract.ts'

/** OpenCode's UI as it has to be in order to run under the mount. */
export function mountedUi({ files, contentSecurityPolicy }: Ui): Source[] {
  const index = files.get(INDEX)?.content.toString() ?? ''
  const entry = /<script type="module"[^>]* src="([^"]+)"/.exec(index)?.[1]
  if (!entry || !files.has(entry)) throw new Error("OpenCode's index page names no entry script.")
  const prelude =
    buildSync({ entryPoints: ['gateway/page/frame-prelude.ts'], bundle: true, minify: true, write: false })
      .outputFiles[0]?.text ?? ''

  function rewrite(path: string, text: string): string {
    // In the page and the web manifest, every quoted path from the root is an address.
    if (path.endsWith('.webmanifest')) return text.replaceAll('"/', `"${MOUNT}/`)
    if (path === INDEX) {
      return text
        .replaceAll('="/', `="${MOUNT}/`)
        .replace('rel="manifest"', '$& crossorigin="use-credentials"')
        .replace('<script', () => `<script>${prelude}</script><script`)
    }
    const prefixed = text.replace(/(?<=["'`(])\/assets\//g, `${MOUNT}/assets/`)
    return path === entry ? applyEdits(prefixed, ENTRY_EDITS, console.warn) : prefixed
  }

  const pageHeaders = {
    'cache-control': 'no-store',
    'content-security-policy': policy(contentSecurityPolicy, prelude),
    'x-frame-options': 'SAMEORIGIN',
  }
  return [...files].map(([path, { type, content }]) => ({
    path: MOUNT + path,
    content: isText(type) ? Buffer.from(rewrite(path, content.toString())) : content,
    headers: { 'content-type': type, 'cache-control': CACHED, ...(path === INDEX && pageHeaders) },
    compression: index.includes(`"${path}"`) ? 'best' : 'quick',
  }))
}

function policy(upstream: string, prelude: string): string {
  const hash = createHash('sha256').update(prelude).digest('base64')
  const edits = [
    { purpose: 'allow the prelude', find: /script-src/g, replace: `$& 'sha256-${hash}'` },
    // An image in a model's reply would otherwise carry collection content to any site, with no tool call to see.
    { purpose: 'forbid remote images', find: /(img-src[^;]*) https:/g, replace: '$1' },
  ]
  return `${applyEdits(upstream, edits, console.warn)}; frame-ancestors 'self'`
}
