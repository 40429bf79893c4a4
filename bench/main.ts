// Runs the measures on the cluster's node, where no relay of the test bed's lies in between.
import { dirname, join } from 'node:path'
import { runOnNode } from '../testbed/node.ts'
import { withBed } from '../tests/cluster/setup.ts'

await withBed(async (bed) => {
  const inside = { ...bed, kubeconfig: join(dirname(bed.kubeconfig), 'kubeconfig'), onNode: ['env'] }
  const command = [process.execPath, 'bench/run.ts', JSON.stringify(inside), ...process.argv.slice(2)]
  process.exitCode = (await runOnNode(bed, command, { stdio: 'inherit', reject: false })).exitCode
})
