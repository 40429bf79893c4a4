// The agent's commands. Each call of theirs pays for Node's start, so they are CommonJS and start from a snapshot:
// not every build of Node has one built in, and without one it takes twice as long.
import { writeFile } from 'node:fs/promises'
import { execa } from 'execa'
import { bundlePrograms } from './bundle.ts'

const COMMANDS = { archivebox: 'runtime/commands/archivebox.ts', 'abx-agent': 'runtime/commands/abx-agent.ts' }

/**
 * They use no TLS, and a CA bundle in the agent's environment would take longer to load than they do to run.
 * What is set aside comes back for the command of `abx-agent browser`.
 */
const launcher = (name: string): string => `#!/bin/sh
export ASIDE_NODE_EXTRA_CA_CERTS="$NODE_EXTRA_CA_CERTS" ASIDE_NODE_OPTIONS="$NODE_OPTIONS"
unset NODE_EXTRA_CA_CERTS NODE_OPTIONS
self=$(readlink -f "$0")
exec node --snapshot-blob "\${self%/*}/../commands/node.snapshot" "\${self%/*}/../commands/${name}.cjs" "$@"
`

export async function buildCommands(folder: string): Promise<void> {
  await bundlePrograms(`${folder}/commands`, COMMANDS, {
    format: 'cjs',
    minify: true,
    banner: {},
    outExtension: { '.js': '.cjs' },
  })
  await writeFile(`${folder}/commands/empty.cjs`, '')
  const options = { cwd: `${folder}/commands`, env: { NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined } }
  await execa(process.execPath, ['--snapshot-blob', 'node.snapshot', '--build-snapshot', 'empty.cjs'], options)
  for (const name of Object.keys(COMMANDS)) await writeFile(`${folder}/bin/${name}`, launcher(name), { mode: 0o755 })
}
