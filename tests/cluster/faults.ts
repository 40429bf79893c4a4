// Signals for the programs in the test bed's own pods. They come from the node, since a container's first process ignores its own.
import { runOnNode } from '../../testbed/node.ts'
import { RELEASE } from '../../testbed/operator.ts'

export const onNode = async (bed, ...command) => (await runOnNode(bed, command)).stdout

/** The node's ids of a pod's processes that run `<program>.js`. */
export async function processesOf(bed, { metadata: { uid } }, program) {
  const script = `for pid in $(pgrep -f "^node .*$1[.]m?js"); do grep -qsE "$0" /proc/$pid/cgroup && echo $pid; done; true`
  return (await onNode(bed, 'sh', '-c', script, uid.replaceAll('-', '[-_]'), program)).split('\n').filter(Boolean)
}

export async function podsOf(kubectl, program, collection) {
  const inCollection = { supervisor: 'agent.archivebox.io/agent', bridge: 'app' }[program]
  const [namespace, selector] = inCollection
    ? [collection.name, inCollection]
    : [RELEASE, `app.kubernetes.io/component=${program}`]
  return (await kubectl.read(namespace, 'pods', `--selector=${selector}`)).items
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
