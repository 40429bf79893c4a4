import { transformSync } from 'esbuild'
import { UNEDITED_UI } from '../../gateway/static-files.ts'
import type { Source } from '../static-files.ts'
import type { Ui } from './extract.ts'

const LONG_WORD = /[$\w]{500,}/g

/**
 * The stock plugin's rewriting takes time quadratic in the length of a word, and all of ArchiveBox waits for it: about a
 * minute for the terminal's base64 WebAssembly. Line continuations shorten the words and leave the strings the same.
 */
export function withShortWords(script: string): string {
  const broken = script.replace(LONG_WORD, (word) => word.replace(/.{50}(?=.)/g, '$&\\\n'))
  const meaning = (text: string) => transformSync(text, { minifyWhitespace: true }).code
  if (broken !== script && meaning(broken) !== meaning(script))
    throw new Error("A long word in OpenCode's UI is not in a string.")
  return broken
}

/** For the adopted port, whose one client makes its own edits, asks for no compression and sets its own headers. */
export const uneditedUi = ({ files }: Ui): Source[] =>
  [...files].map(([path, { type, content }]) => ({
    path: UNEDITED_UI + path,
    content: path.endsWith('.js') ? Buffer.from(withShortWords(content.toString())) : content,
    headers: { 'content-type': type },
    compression: 'none',
  }))
