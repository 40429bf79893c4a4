import { readFileSync } from 'node:fs'

export interface BridgeAddress {
  origin: string
  token: string
  dataDir: string
}

/** The supervisor writes it. A file, so that the token is not in the transcript of an `env`, and `kubectl exec` has it too. */
export const bridgeAddressFile = (env: NodeJS.ProcessEnv): string =>
  env.ABX_AGENT_BRIDGE_FILE ?? '/tmp/archivebox-agent-bridge.json'

export const readBridgeAddress = (): BridgeAddress =>
  JSON.parse(readFileSync(bridgeAddressFile(process.env), 'utf8')) as BridgeAddress

export const CONNECT_TIMEOUT_MS = 5000

export const unreachable = (error: Error): string =>
  `The bridge in ArchiveBox's pod did not answer (${error.message || 'no connection'}). Either ArchiveBox is down, or its pod has no ` +
  "working bridge. A cluster administrator can see which in the AgentRuntime's BridgeConnected condition."
