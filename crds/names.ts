export const GROUP = 'agent.archivebox.io'
export const VERSION = 'v1alpha1'
export const API_VERSION = `${GROUP}/${VERSION}`

/** On ArchiveBox's pod template, asks for the bridge; the value is the runtime's name. */
export const RUNTIME_LABEL = `${GROUP}/runtime`
export const BRIDGE_CONTAINER = 'archivebox-agent-bridge'
/** On a labelled pod that did not get the bridge; the value says why. */
export const BRIDGE_OMITTED_ANNOTATION = `${GROUP}/bridge-omitted`

/** On an agent's pod; the value is its runtime's name. */
export const AGENT_LABEL = `${GROUP}/agent`
/** On the other objects that the controller keeps for a runtime; the value is the runtime's name. */
export const OWNER_LABEL = `${GROUP}/owner`

export const agentName = (runtime: string): string => `${runtime}-agent`
export const bridgeName = (runtime: string): string => `${runtime}-agent-bridge`
export const gatewayServiceName = (runtime: string): string => `${runtime}-agent-gateway`

/** A runtime's name has to leave room in a Service name. */
export const MAX_RUNTIME_NAME = 63 - gatewayServiceName('').length
export const RUNTIME_NAME = new RegExp(`^[a-z]([-a-z0-9]{0,${MAX_RUNTIME_NAME - 2}}[a-z0-9])?$`)
