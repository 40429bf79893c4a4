export const GROUP = 'agent.archivebox.io'
export const VERSION = 'v1alpha1'
export const API_VERSION = `${GROUP}/${VERSION}`

/** On an agent's pod; the value is its runtime's name. */
export const AGENT_LABEL = `${GROUP}/agent`
/** On the other objects that the controller keeps for a runtime; the value is the runtime's name. */
export const OWNER_LABEL = `${GROUP}/owner`

export const agentName = (runtime: string): string => `${runtime}-agent`
export const gatewayServiceName = (runtime: string): string => `${runtime}-agent-gateway`

/** A runtime's name has to leave room in a Service name. */
export const MAX_RUNTIME_NAME = 63 - gatewayServiceName('').length
