// What is the same on the node of every private cluster.
import { execa, type Options } from 'execa'

/** The NodePorts that can be reached from this machine. One collection at a time can have `direct`. */
export const NODE_PORTS = {
  gateway: 30080,
  fixtures: 30081,
  ingress: 30082,
  direct: 30083,
  traefik: 30084,
  prometheus: 30085,
}
/** Where the node keeps the collections' volumes. */
export const VOLUMES = '/var/lib/kubelet/collections'

export interface ClusterNode {
  /** A command line that runs what is appended to it on the node, as root. */
  onNode: [string, ...string[]]
}

export const runOnNode = ({ onNode: [program, ...args] }: ClusterNode, command: string[], options: Options = {}) =>
  execa(program, [...args, ...command], options)
