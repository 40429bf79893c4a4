import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createFile, readIfPresent, replaceFile } from './files.ts'
import { stateFolder } from './state-folder.ts'

/** The build copies the Markdown beside this program. */
const original = (name: string): Promise<string> => readFile(join(import.meta.dirname, 'instructions', name), 'utf8')

export async function ensureInstructions(dataDir: string): Promise<void> {
  const { skill, serverContext } = stateFolder(dataDir)
  await createFile(skill, await original('SKILL.md'))
  const managed = await original('server_context.md')
  if ((await readIfPresent(serverContext)) !== managed) await replaceFile(serverContext, managed)
}
