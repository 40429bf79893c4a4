import { copyFile, cp, mkdir, writeFile } from 'node:fs/promises'
import { execa } from 'execa'
import { bundlePrograms } from './bundle.ts'
import { buildCommands } from './commands.ts'
import { catalogueWithoutKeylessModels } from './model-catalogue.ts'
import { OPENCODE_VERSION, openCodeBinary } from './opencode-binary.ts'
import { buildStagehand } from './stagehand.ts'

export async function buildRuntime(folder: string): Promise<void> {
  await bundlePrograms(folder, { supervisor: 'runtime/main.ts', 'opencode-plugin': 'runtime/opencode-plugin.ts' })
  await writeFile(`${folder}/models.json`, await catalogueWithoutKeylessModels())
  await mkdir(`${folder}/bin`)
  await buildCommands(folder)
  await buildStagehand(`${folder}/node_modules`)
  await copyFile('runtime/browsers/browser-harness', `${folder}/bin/browser-harness`)
  await cp('runtime/instructions', `${folder}/instructions`, { recursive: true })
  await copyFile(openCodeBinary(), `${folder}/bin/opencode`)
  const { stdout } = await execa(`${folder}/bin/opencode`, ['--version'])
  if (stdout !== OPENCODE_VERSION) throw new Error(`The OpenCode binary is version ${stdout}, not ${OPENCODE_VERSION}.`)
}
