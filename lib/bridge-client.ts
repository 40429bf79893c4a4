// How the controller and the gateway call a bridge.
import type { Dispatcher } from 'undici'
import type { z } from 'zod'
import type { AgentRuntime } from '../crds/agent-runtime.ts'
import { bridgeName } from '../crds/names.ts'
import { serviceOrigin } from './address.ts'
import { readJson } from './bounded-json.ts'
import { BRIDGE_PORT } from './bridge-protocol.ts'
import { operatorBridgeToken } from './credentials.ts'

export interface Bridge {
  origin: string
  authorization: string
}

export const bridgeAt = (origin: string, { metadata }: AgentRuntime, operatorKey: string): Bridge => ({
  origin,
  authorization: `Bearer ${operatorBridgeToken(operatorKey, metadata.uid)}`,
})

/** Undefined unless it is known to answer. */
export function bridgeOf(runtime: AgentRuntime, operatorKey: string): Bridge | undefined {
  const { metadata, status } = runtime
  if (!status?.conditions?.some(({ type, status }) => type === 'BridgeConnected' && status === 'True')) return undefined
  return bridgeAt(serviceOrigin(metadata.namespace, bridgeName(metadata.name), BRIDGE_PORT), runtime, operatorKey)
}

/** The agent can run code in the bridge's pod, so a reply is bounded and checked. */
export async function askBridge<T>(
  network: Dispatcher,
  { origin, authorization }: Bridge,
  path: string,
  schema: z.ZodType<T>,
  { maxBytes, deadlineMs }: { maxBytes: number; deadlineMs: number },
): Promise<T> {
  const signal = AbortSignal.timeout(deadlineMs)
  const reply = await network.request({ origin, path, method: 'GET', headers: { authorization }, signal })
  return schema.parse(await readJson(reply, maxBytes))
}
