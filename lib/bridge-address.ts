import type { AgentRuntime } from '../crds/agent-runtime.ts'
import { bridgeName } from '../crds/names.ts'
import { serviceOrigin } from './address.ts'
import { BRIDGE_PORT } from './bridge-protocol.ts'
import { operatorBridgeToken } from './credentials.ts'

export interface Bridge {
  origin: string
  authorization: string
}

/** How the operator calls a runtime's bridge. Undefined unless that is known to answer. */
export function bridgeOf({ metadata, status }: AgentRuntime, operatorKey: string): Bridge | undefined {
  if (!status?.conditions?.some(({ type, status }) => type === 'BridgeConnected' && status === 'True')) return undefined
  return {
    origin: serviceOrigin(metadata.namespace, bridgeName(metadata.name), BRIDGE_PORT),
    authorization: `Bearer ${operatorBridgeToken(operatorKey, metadata.uid)}`,
  }
}
