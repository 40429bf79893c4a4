// OpenCode installs its plugin kit from npm into the config folder at each start, unless the lock file there already
// names it, and it serves nothing until that ends. Only tools and plugins of the user's own import the kit.
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { readIfPresent } from '../lib/files.ts'

const PLACEHOLDER = `${JSON.stringify({ lockfileVersion: 3, packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } })}\n`
const USER_CODE = /^(tools?|plugins?)$/

/** Leaves a lock file that installs nothing, and takes it away again once the user has code that needs the kit. */
export async function skipPluginDownload(configFolder: string): Promise<void> {
  const lockFile = join(configFolder, 'package-lock.json')
  const lock = await readIfPresent(lockFile)
  if (lock !== undefined && lock !== PLACEHOLDER) return
  if ((await readdir(configFolder)).some((name) => USER_CODE.test(name))) return rm(lockFile, { force: true })
  await mkdir(join(configFolder, 'node_modules'), { recursive: true })
  if (lock === undefined) await writeFile(lockFile, PLACEHOLDER)
}
