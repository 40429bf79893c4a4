// Starts the cluster, and then runs the measures on its node, where no relay of the test bed's lies in between.
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { startCluster } from '../testbed/cluster.ts'
import { step } from '../testbed/progress.ts'
import { prepare } from '../tests/cluster/setup.ts'

const cluster = process.env.TESTBED ? undefined : await step('Starting a private cluster', startCluster)
try {
  const bed = cluster ? await prepare(cluster) : JSON.parse(await readFile(process.env.TESTBED, 'utf8'))
  const inside = { ...bed, kubeconfig: join(dirname(bed.kubeconfig), 'kubeconfig'), onNode: ['env'] }
  const [program, ...args] = [
    ...bed.onNode,
    process.execPath,
    'bench/run.ts',
    JSON.stringify(inside),
    ...process.argv.slice(2),
  ]
  process.exitCode = (await execa(program, args, { stdio: 'inherit', reject: false })).exitCode
} finally {
  await cluster?.stop()
}
