// The cluster for machines without Docker: see the `onenode` and `standin` scripts beside this file.
import { mkdtemp, readFile, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { execa } from 'execa'
import type { Cluster } from './cluster.ts'
import { forward } from './forward.ts'

const ONENODE = join(import.meta.dirname, 'onenode')
const STANDIN = join(import.meta.dirname, 'standin')
/** Images that are no more than one program. */
const PROGRAMS = ['traefik', 'prometheus']
export const NODE_IP = '10.88.0.1'
const API_PORT = 6443

export async function startOneNode(nodePorts: number[]): Promise<Cluster> {
  const folder = await mkdtemp(join(tmpdir(), 'onenode-'))
  const run = execa({ env: { ONENODE_STATE: folder, ONENODE_OWNER: String(process.pid) } })
  await run(ONENODE, ['up'])

  // The node's network is its own, so each port is reached through a socket file. These relays end with the node.
  const reach = (port: number) => ({ path: join(folder, `${port}.sock`) })
  for (const port of [API_PORT, ...nodePorts]) {
    const relay = [`UNIX-LISTEN:${reach(port).path},fork,backlog=1024`, `TCP:${NODE_IP}:${port},nodelay`]
    await run(ONENODE, ['exec', 'setsid', '--fork', 'socat', '-b', '65536', ...relay], { stdio: 'ignore' })
  }
  const kubeconfig = join(folder, 'host-kubeconfig')
  const server = `https://127.0.0.1:${await forward(reach(API_PORT))}\n    tls-server-name: kubernetes`
  const inside = await readFile(join(folder, 'kubeconfig'), 'utf8')
  await writeFile(kubeconfig, inside.replace(`https://${NODE_IP}:${API_PORT}`, server), { mode: 0o600 })

  return {
    folder,
    kubeconfig,
    reach,
    onNode: ['env', `ONENODE_STATE=${folder}`, ONENODE, 'exec'],
    async buildImage(image, dockerfile) {
      await run(STANDIN, ['build', image, '-f', dockerfile, '.'])
      await run(STANDIN, ['load', image])
    },
    async provideImage(image) {
      const [name = '', version = ''] = basename(image).split(':')
      await run(
        PROGRAMS.includes(name) ? `${STANDIN}-program` : STANDIN,
        PROGRAMS.includes(name) ? [image] : [name, version],
      )
      await run(STANDIN, ['load', image])
    },
    openEgress: () => run(ONENODE, ['egress']),
    stop: () => run(ONENODE, ['down']),
  }
}
