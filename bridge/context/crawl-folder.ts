// ArchiveBox does not store a crawl's folder: it derives it from the crawl's first URL, with Python's URL parser.

/** Python's `splitlines` ends a line at more than newlines. */
// eslint-disable-next-line no-control-regex
const LINE = /[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+/g

function urlOn(line: string): string {
  if (line.startsWith('#')) return ''
  if (!line.startsWith('{')) return line
  try {
    const { url } = JSON.parse(line) as { url?: string | number | null }
    return url ? String(url).trim() : ''
  } catch {
    return line
  }
}

/** The first URL in a crawl's list of plain or JSON lines, and where its line ends. */
export function firstUrl(urls: string): { url: string; end: number } | undefined {
  for (const match of urls.matchAll(LINE)) {
    const url = urlOn(match[0].trim())
    if (url) return { url, end: match.index + match[0].length }
  }
  return undefined
}

/** Not `new URL`, which would drop a default port and turn a Unicode host into punycode. */
export function domainFolder(url: string): string {
  const [, written = '', authority = ''] =
    /^([a-z][a-z0-9+.-]*):(?:\/\/([^/?#]*))?/i.exec(url.replaceAll('\t', '')) ?? []
  const scheme = written.toLowerCase()
  if (scheme === 'file') return 'localhost'
  if (scheme !== 'http' && scheme !== 'https') return scheme || 'unknown'
  const parts = /^(?:\[([0-9a-f:.]+)\]|([^:[\]]*))(?::(\d*))?$/i.exec(authority.slice(authority.lastIndexOf('@') + 1))
  const host = (parts?.[1] ?? parts?.[2])?.toLowerCase()
  const port = Number(parts?.[3] ?? '')
  if (!host || port > 65535) return 'unknown'
  return port ? `${host}_${port}`.replaceAll(':', '_') : host
}
