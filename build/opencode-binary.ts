import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import project from '../package.json' with { type: 'json' }

/** package.json is the one place that names the version; the lock file has each platform's checksum. */
export const OPENCODE_VERSION = project.devDependencies['opencode-ai']

/** On amd64 this is the baseline build, which also runs on nodes without AVX2. */
export function openCodeBinary(): string {
  const name = `opencode-${process.platform}-${process.arch}${process.arch === 'x64' ? '-baseline' : ''}`
  return join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), 'bin', 'opencode')
}
