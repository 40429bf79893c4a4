// Signals for the programs in the test bed's own pods. They come from the node, since a container's first process ignores its own.
import { execa } from 'execa'
import { RELEASE } from '../../testbed/operator.ts'

export const onNode = async (bed, ...command) =>
  (await execa(bed.onNode[0], [...bed.onNode.slice(1), ...command])).stdout

/** The node's ids of a pod's processes that run `<program>.js`. */
export async function processesOf(bed, { metadata: { uid } }, program) {
  const script = `for pid in $(pgrep -f "^node .*$1[.]m?js"); do grep -qsE "$0" /proc/$pid/cgroup && echo $pid; done; true`
  return (await onNode(bed, 'sh', '-c', script, uid.replaceAll('-', '[-_]'), program)).split('\n').filter(Boolean)
}

export async function podsOf(kubectl, program, collection) {
  const where =
    program === 'supervisor' || program === 'bridge'
      ? [
          `--namespace=${collection.name}`,
          program === 'bridge' ? '--selector=app' : '--selector=agent.archivebox.io/agent',
        ]
      : [`--namespace=${RELEASE}`, `--selector=app.kubernetes.io/component=${program}`]
  return JSON.parse(await kubectl.run(['get', 'pods', '--output=json', ...where])).items
}

/** Kills every replica with no warning. Their pods are then deleted, which spares the kubelet's ever longer backoff. */
export async function killProgram(bed, kubectl, program, collection) {
  for (const pod of await podsOf(kubectl, program, collection)) {
    for (const pid of await processesOf(bed, pod, program)) await onNode(bed, 'sh', '-c', 'kill -KILL $0 || true', pid)
    if (program !== 'bridge')
      await kubectl.run([
        'delete',
        'pod',
        pod.metadata.name,
        `--namespace=${pod.metadata.namespace}`,
        '--wait=false',
        '--ignore-not-found',
      ])
  }
}
