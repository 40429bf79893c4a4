// The cluster for machines with a Docker engine. Testcontainers removes it even if this process is killed.
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import type { Cluster } from './cluster.ts'

const K3S_IMAGE = 'rancher/k3s:v1.34.1-k3s1'
const API_PORT = 6443

export async function startK3s(nodePorts: number[]): Promise<Cluster> {
  // Loaded only here: it is slow to import.
  const { K3sContainer } = await import('@testcontainers/k3s')
  const k3s = await new K3sContainer(K3S_IMAGE).withExposedPorts(API_PORT, ...nodePorts).start()
  const folder = await mkdtemp(join(tmpdir(), 'k3s-'))
  const kubeconfig = join(folder, 'kubeconfig')
  await writeFile(kubeconfig, k3s.getKubeConfig(), { mode: 0o600 })
  const inside = ['exec', '--interactive', k3s.getId()]

  async function load(image: string): Promise<void> {
    await execa('docker', ['save', image], { buffer: { stdout: false } }).pipe('docker', [
      ...inside,
      'ctr',
      'images',
      'import',
      '-',
    ])
  }

  return {
    folder,
    kubeconfig,
    reach: (port) => ({ host: k3s.getHost(), port: k3s.getMappedPort(port) }),
    onNode: ['docker', ...inside],
    async buildImage(image, dockerfile) {
      await execa('docker', ['build', '--tag', image, '--file', dockerfile, '.'])
      await load(image)
    },
    async provideImage(image) {
      await execa('docker', ['pull', image])
      await load(image)
    },
    openEgress: () => Promise.resolve(),
    async stop() {
      await k3s.stop()
      await rm(folder, { recursive: true, force: true })
    },
  }
}
