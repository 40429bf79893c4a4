// A private cluster for the demo, the cluster tests and the benchmarks. The user's own kubeconfig is never read or written.
import type { NetConnectOpts } from 'node:net'
import { z } from 'zod'
import { startK3s } from './k3s.ts'
import { startOneNode } from './onenode.ts'

/** The NodePorts that can be reached from this machine. */
export const NODE_PORTS = Array.from({ length: 8 }, (_, index) => 30080 + index)
/** Where the node keeps the collections' volumes. */
export const VOLUMES = '/var/lib/kubelet/collections'

export interface Cluster {
  /** A private folder, which goes with the cluster. */
  folder: string
  kubeconfig: string
  /** How this machine connects to a NodePort. */
  reach(nodePort: number): NetConnectOpts
  /** A command line that runs what is appended to it on the node, as root. */
  onNode: [string, ...string[]]
  buildImage(image: string, dockerfile: string): Promise<void>
  /** A public image, or its stand-in. */
  provideImage(image: string): Promise<void>
  /** Lets pods reach the internet, where they cannot already. */
  openEgress(): Promise<unknown>
  stop(): Promise<unknown>
}

export function startCluster(): Promise<Cluster> {
  const driver = z
    .enum(['k3s', 'onenode'], 'Start this through its script in scripts/.')
    .parse(process.env.TESTBED_DRIVER)
  return driver === 'k3s' ? startK3s(NODE_PORTS) : startOneNode(NODE_PORTS)
}
