// Run by scripts/testbed.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { startCluster } from '../../testbed/cluster.ts'
import { installFixtures } from '../../testbed/fixtures.ts'
import { Kubectl } from '../../testbed/kubectl.ts'
import { buildImages, installOperator, RELEASE } from '../../testbed/operator.ts'
import { step } from '../../testbed/progress.ts'
import { prepare, SOAK_IMAGES } from './setup.ts'

const cluster = await step('Starting a private cluster', startCluster)
const kubectl = new Kubectl(cluster.kubeconfig)
const file = join(cluster.folder, 'testbed.json')
console.log(`export KUBECONFIG=${cluster.kubeconfig} TESTBED=${file}`)
await writeFile(file, JSON.stringify(await prepare(cluster, SOAK_IMAGES)))
console.log('Ready. Press Enter to deploy the working tree again, or Ctrl-D to remove the cluster.')

async function redeploy() {
  await buildImages(cluster)
  await Promise.all([installOperator(kubectl), installFixtures(kubectl)])
  await kubectl.run(['rollout', 'restart', 'deployment', '--namespace=fixtures'])
  await kubectl.run(['rollout', 'restart', 'deployment', '--namespace', RELEASE])
  await kubectl.run(['rollout', 'status', 'deployment', '--namespace', RELEASE])
  await kubectl.run(['delete', 'pod', '--all-namespaces', '--selector=agent.archivebox.io/agent'])
}

const lines = createInterface(process.stdin)[Symbol.asyncIterator]()
while (!(await lines.next()).done) await step('Deploying again', () => redeploy().catch(console.error))
await cluster.stop()
