import { isIPv6 } from 'node:net'
import { networkInterfaces } from 'node:os'

const hasIPv6 = Object.values(networkInterfaces()).some((addresses) =>
  addresses?.some(({ family }) => family === 'IPv6'),
)

/** The address on which a server takes both IP families, or IPv4 where the pod has nothing else. */
export const ANY_ADDRESS = hasIPv6 ? '::' : '0.0.0.0'

export const httpOrigin = (host: string, port: number): string => `http://${isIPv6(host) ? `[${host}]` : host}:${port}`

export const serviceOrigin = (namespace: string, service: string, port: number): string =>
  httpOrigin(`${service}.${namespace}.svc`, port)
