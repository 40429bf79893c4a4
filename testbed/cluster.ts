// A private cluster for the demo, the cluster tests and the benchmarks. The user's own kubeconfig is never read or written.
import type { NetConnectOpts } from 'node:net'
import { z } from 'zod'
import { startK3s } from './k3s.ts'
import { NODE_PORTS, type ClusterNode } from './node.ts'
import { startOneNode } from './onenode.ts'

export interface Cluster extends ClusterNode {
  /** A private folder, which goes with the cluster. */
  folder: string
  kubeconfig: string
  /** How this machine connects to a NodePort. */
  reach(nodePort: number): NetConnectOpts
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
  return (driver === 'k3s' ? startK3s : startOneNode)(Object.values(NODE_PORTS))
}
