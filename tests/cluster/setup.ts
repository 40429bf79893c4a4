import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { archiveBoxImage, RELEASES } from '../../testbed/archivebox.ts'
import { startCluster } from '../../testbed/cluster.ts'
import { runScript } from '../../testbed/fixtures.ts'
import { forward } from '../../testbed/forward.ts'
import { Kubectl } from '../../testbed/kubectl.ts'
import { NODE_PORTS } from '../../testbed/node.ts'
import { step } from '../../testbed/progress.ts'
import { furnish } from '../../testbed/testbed.ts'
import { selfSigned } from '../support/certificate.ts'
import { annex, library, PASSWORD, POSTGRES_IMAGE } from './collections.ts'
import { PROMETHEUS_IMAGE, TRAEFIK_IMAGE } from './neighbours.ts'

export const SOAK_IMAGES = [PROMETHEUS_IMAGE]

async function installIngress(cluster) {
  const files = {
    'server.ts': await readFile(join(import.meta.dirname, 'ingress-server.ts'), 'utf8'),
    'tls.pem': await selfSigned('ingress.test'),
  }
  await runScript(new Kubectl(cluster.kubeconfig), 'ingress', { files, port: 8443, nodePort: NODE_PORTS.ingress })
}

/** Fills the cluster, and gives what a test process needs in order to use it. */
export async function prepare(cluster, moreImages = []) {
  await furnish(cluster, [
    ...Object.values(RELEASES).map(archiveBoxImage),
    POSTGRES_IMAGE,
    TRAEFIK_IMAGE,
    ...moreImages,
  ])
  const bed = { kubeconfig: cluster.kubeconfig, onNode: cluster.onNode, ports: {}, samples: {} }
  for (const [name, port] of Object.entries(NODE_PORTS)) bed.ports[name] = await forward(cluster.reach(port))
  const start = async (collection) => {
    await collection.install()
    await collection.addAgent(collection.spec)
    await collection.addUsers(PASSWORD, { admin: { is_superuser: true } })
    bed.samples[collection.name] = await collection.capture(collection.name)
    await collection.agentReady()
  }
  await step('Starting two collections', () =>
    Promise.all([installIngress(cluster), start(library(bed)), start(annex(bed))]),
  )
  return bed
}

/** The bed that scripts/testbed holds open, or else a new one. */
async function openBed(moreImages) {
  if (process.env.TESTBED) return { bed: JSON.parse(await readFile(process.env.TESTBED, 'utf8')), close: () => {} }
  const cluster = await step('Starting a private cluster', startCluster)
  try {
    return { bed: await prepare(cluster, moreImages), close: () => cluster.stop() }
  } catch (error) {
    await cluster.stop()
    throw error
  }
}

export async function withBed(use) {
  const { bed, close } = await openBed()
  await use(bed).finally(close)
}

export default async function setup(project) {
  const { bed, close } = await openBed(project.name === 'soak' ? SOAK_IMAGES : [])
  project.provide('bed', bed)
  return close
}
