import type { V1Pod } from '@kubernetes/client-node'
import { httpOrigin } from './address.ts'
import { OPENCODE_PORT, SUPERVISOR_PORT } from './agent-protocol.ts'
import { basicAuthorization, openCodePassword } from './credentials.ts'
import type { Stored } from './kubernetes/resources.ts'

export interface AgentPod {
  uid: string
  openCode: string
  supervisor: string
  authorization: string
}

/** How to call an agent's pod, with its runtime's key. Undefined unless the pod runs. */
export function agentIn({ metadata, status }: Stored<V1Pod>, key: string): AgentPod | undefined {
  if (!status?.podIP || status.phase !== 'Running' || metadata.deletionTimestamp) return undefined
  return {
    uid: metadata.uid,
    openCode: httpOrigin(status.podIP, OPENCODE_PORT),
    supervisor: httpOrigin(status.podIP, SUPERVISOR_PORT),
    authorization: basicAuthorization(openCodePassword(key, metadata.uid)),
  }
}
