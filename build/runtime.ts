import { chmod, copyFile, cp, mkdir, symlink, writeFile } from 'node:fs/promises'
import { execa } from 'execa'
import { bundlePrograms } from './bundle.ts'
import { catalogueWithoutKeylessModels } from './model-catalogue.ts'
import { OPENCODE_VERSION, openCodeBinary } from './opencode-binary.ts'

/** The commands use no TLS, and a CA bundle in the agent's environment would take longer to load than they do to run. */
const SHEBANG = '#!/usr/bin/env -S -u NODE_EXTRA_CA_CERTS -u NODE_OPTIONS node'

export async function buildRuntime(folder: string): Promise<void> {
  await bundlePrograms(folder, { supervisor: 'runtime/main.ts', 'opencode-plugin': 'runtime/opencode-plugin.ts' })
  await writeFile(`${folder}/models.json`, await catalogueWithoutKeylessModels())
  await mkdir(`${folder}/bin`)
  // As CommonJS they start some milliseconds sooner, and each call of theirs pays for that.
  const commands = { archivebox: 'runtime/commands/archivebox.ts', 'abx-agent': 'runtime/commands/abx-agent.ts' }
  await bundlePrograms(`${folder}/commands`, commands, {
    format: 'cjs',
    minify: true,
    banner: { js: SHEBANG },
    outExtension: { '.js': '.cjs' },
  })
  for (const name of Object.keys(commands)) {
    await chmod(`${folder}/commands/${name}.cjs`, 0o755)
    await symlink(`../commands/${name}.cjs`, `${folder}/bin/${name}`)
  }
  await cp('runtime/instructions', `${folder}/instructions`, { recursive: true })
  await copyFile(openCodeBinary(), `${folder}/bin/opencode`)
  const { stdout } = await execa(`${folder}/bin/opencode`, ['--version'])
  if (stdout !== OPENCODE_VERSION) throw new Error(`The OpenCode binary is version ${stdout}, not ${OPENCODE_VERSION}.`)
}
