// Runs the measures on the cluster's node, where no relay of the test bed's lies in between.
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { withBed } from '../tests/cluster/setup.ts'

await withBed(async (bed) => {
  const inside = { ...bed, kubeconfig: join(dirname(bed.kubeconfig), 'kubeconfig'), onNode: ['env'] }
  const [program, ...args] = [
    ...bed.onNode,
    process.execPath,
    'bench/run.ts',
    JSON.stringify(inside),
    ...process.argv.slice(2),
  ]
  process.exitCode = (await execa(program, args, { stdio: 'inherit', reject: false })).exitCode
})
