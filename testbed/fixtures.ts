import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { FIXTURES_PORT } from './fixtures/server.ts'
import type { Kubectl } from './kubectl.ts'
import { NODE_PORTS } from './node.ts'
import { OPERATOR_IMAGE } from './operator.ts'
import { runServer, type Server } from './server.ts'

const NAME = 'fixtures'
export const FIXTURES_ORIGIN = `http://${NAME}.${NAME}.svc.cluster.local`

/** Runs the scripted model and the sample site in the cluster. */
export async function installFixtures(kubectl: Kubectl): Promise<void> {
  const folder = join(import.meta.dirname, NAME)
  const files = await Promise.all(
    (await readdir(folder)).map(async (name) => [name, await readFile(join(folder, name), 'utf8')] as const),
  )
  await runScript(kubectl, NAME, {
    files: Object.fromEntries(files),
    port: FIXTURES_PORT,
    nodePort: NODE_PORTS.fixtures,
  })
}

/** Runs `server.ts`, one of the files. The operator's image serves as a Node image. */
export const runScript = (kubectl: Kubectl, name: string, server: Omit<Server, 'image' | 'args'>): Promise<void> =>
  runServer(kubectl, name, { ...server, image: OPERATOR_IMAGE, args: ['server.ts'] })
