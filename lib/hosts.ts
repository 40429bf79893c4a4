// Which runtime serves which public host. The controller records it in a ConfigMap; the gateway routes by it.
import type { V1ConfigMap } from '@kubernetes/client-node'
import { z } from 'zod'
import { json } from './json-text.ts'

export const hostsName = (release: string): string => `${release}-hosts`

const hostClaim = z.object({ host: z.string(), namespace: z.string(), namespaceUid: z.string(), runtime: z.string() })
export type HostClaim = z.infer<typeof hostClaim>

/** The ConfigMap key of a host's claim. Keys cannot hold an IPv6 address's brackets and colons. */
export const claimKey = (host: string): string => host.replace(/[^-.\w]/g, '_')

/** An entry that someone has made unreadable counts as released. */
export function hostClaims(configMap: V1ConfigMap | undefined): HostClaim[] {
  if (!configMap) return []
  const claims =
    parsed.get(configMap) ??
    Object.values(configMap.data ?? {}).flatMap((text) => storedClaim.safeParse(text).data ?? [])
  parsed.set(configMap, claims)
  return claims
}
const parsed = new WeakMap<V1ConfigMap, HostClaim[]>()
const storedClaim = json(hostClaim)

/** Browsers send a host's cookies to all of its ports, so a claim ignores the port. */
export const hostnameOf = (url: URL): string => url.hostname.replace(/\.$/, '')

export const isWithin = (host: string, parent: string): boolean => host === parent || host.endsWith(`.${parent}`)

/** `role`'s origin where ArchiveBox routes by subdomain, else the base origin. */
export function roleOrigin(baseUrl: string, subdomains: boolean | undefined, role: 'admin' | 'api'): string {
  return subdomains ? baseUrl.replace('://', `://${role}.`) : baseUrl
}
