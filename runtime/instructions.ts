import { mkdir, readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { createFile, readIfPresent, replaceFile } from '../lib/files.ts'
import { stateFolder } from '../lib/state-folder.ts'

/** The build copies the Markdown beside this program. */
const original = (name: string): Promise<string> => readFile(join(import.meta.dirname, 'instructions', name), 'utf8')

const SKILL = await original('SKILL.md')
const MANAGED = {
  serverContext: await original('server_context.md'),
  browserSkill: await original('archivebox-browser.md'),
}

export async function ensureInstructions(dataDir: string): Promise<void> {
  const state = stateFolder(dataDir)
  await createFile(state.skill, SKILL)
  for (const name of ['serverContext', 'browserSkill'] as const) {
    if ((await readIfPresent(state[name])) === MANAGED[name]) continue
    await mkdir(dirname(state[name]), { recursive: true })
    await replaceFile(state[name], MANAGED[name])
  }
}
