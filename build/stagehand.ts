import { cp, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import project from '../package.json' with { type: 'json' }
import { bundlePrograms } from './bundle.ts'

const NAME = '@browserbasehq/stagehand'

/** Stagehand as a package with no dependencies, and the extension that it loads into Chrome. */
export async function buildStagehand(nodeModules: string): Promise<void> {
  const folder = join(nodeModules, NAME)
  const entry = fileURLToPath(import.meta.resolve(NAME))
  await bundlePrograms(`${folder}/dist`, { index: entry })
  await cp(join(dirname(entry), 'extension'), `${folder}/dist/extension`, { recursive: true })
  await cp(join(dirname(entry), '..', 'LICENSE'), `${folder}/LICENSE`)
  const manifest = { name: NAME, version: project.devDependencies[NAME], type: 'module', exports: './dist/index.js' }
  await writeFile(`${folder}/package.json`, JSON.stringify(manifest))
}
