// OpenCode lists the working directory with `rg --files` as it starts. A last rule in .ignore stops that at the root.
import { join } from 'node:path'
import { readIfPresent, replaceFile } from '../lib/files.ts'

const OURS = ["# Keeps the agent's file index out of the collection. This rule has to come last.", '/*']
/** Recognises the stock plugin's block. Its `*` also hides every snapshot from ArchiveBox's own search. */
const STOCK = [/^# ArchiveBox: do not recursively index\b/, /^\*$/] as const
const BYTE_ORDER_MARK = /^\xEF\xBB\xBF/

/** Takes and gives bytes as latin1 text, so that the administrator's lines come through whatever their encoding. */
export function withFinalRule(existing: string): string {
  const lines = existing.match(/[^\n]*\n|[^\n]+/g) ?? []
  const bare = lines.map((line) => line.replace(BYTE_ORDER_MARK, '').trim())
  const opensBlock = (at: number) =>
    (bare[at] === OURS[0] && bare[at + 1] === OURS[1]) ||
    (STOCK[0].test(bare[at] ?? '') && STOCK[1].test(bare[at + 1] ?? ''))
  const kept = lines.filter((_, at) => !opensBlock(at) && !opensBlock(at - 1)).join('')
  return `${kept}${kept === '' || kept.endsWith('\n') ? '' : '\n'}${OURS.join('\n')}\n`
}

export async function ensureIgnoreFile(dataDir: string): Promise<void> {
  const path = join(dataDir, '.ignore')
  const existing = (await readIfPresent(path, 'latin1')) ?? ''
  const wanted = withFinalRule(existing)
  if (wanted !== existing) await replaceFile(path, Buffer.from(wanted, 'latin1'))
}
