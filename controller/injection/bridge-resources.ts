import type { V1Container, V1LimitRange, V1ResourceRequirements } from '@kubernetes/client-node'
import { quantityToScalar } from '@kubernetes/client-node/dist/util.js'

const MIB = 1024 * 1024
type Name = 'cpu' | 'memory' | 'ephemeral-storage'

/** The idle bridge. */
const REQUESTS: Record<Name, number> = { cpu: 0.01, memory: 64 * MIB, 'ephemeral-storage': 16 * MIB }
/** Room for a persona's Chrome, then less for a tight quota. One CLI call is killed at 128 MiB. */
const LIMITS: Record<Name, number>[] = [
  { cpu: 1, memory: 1024 * MIB, 'ephemeral-storage': 1024 * MIB },
  { cpu: 0.5, memory: 512 * MIB, 'ephemeral-storage': 256 * MIB },
  { cpu: 0.25, memory: 256 * MIB, 'ephemeral-storage': 64 * MIB },
]
const LEAST_MEMORY = 256 * MIB

const amount = (quantity: string | undefined): number | undefined =>
  quantity ? Number(quantityToScalar(quantity)) : undefined

const quantityOf = (name: Name, value: number): string =>
  name === 'cpu'
    ? `${Math.ceil(value * 1000 - 1e-6)}m`
    : value % MIB === 0
      ? `${value / MIB}Mi`
      : String(Math.ceil(value))

/**
 * Sizes to try, largest first. The bridge states just those requests and limits that ArchiveBox states. That keeps the
 * pod's QoS class, and gives a quota or an autoscaler all that it asks for.
 */
export function bridgeSizes({ resources: own = {} }: V1Container, ranges: V1LimitRange[]): V1ResourceRequirements[] {
  const rules = ranges.flatMap(({ spec }) => spec?.limits ?? []).filter(({ type }) => type === 'Container')
  const bounds = (kind: 'min' | 'max' | 'maxLimitRequestRatio', name: Name) =>
    rules.flatMap((rule) => amount(rule[kind]?.[name]) ?? [])
  const isGuaranteed = ['cpu', 'memory'].every(
    (name) => own.limits?.[name] && amount(own.limits[name]) === amount(own.requests?.[name]),
  )

  // A Guaranteed pod reserves its limits, and the largest might not fit on ArchiveBox's node.
  return LIMITS.slice(Number(isGuaranteed)).flatMap((wanted) => {
    const requests: Record<string, string> = {}
    const limits: Record<string, string> = {}
    for (const name of Object.keys(REQUESTS) as Name[]) {
      const limit = Math.min(Math.max(wanted[name], ...bounds('min', name)), ...bounds('max', name))
      const least = Math.max(
        REQUESTS[name],
        ...bounds('min', name),
        ...bounds('maxLimitRequestRatio', name).map((ratio) => limit / ratio),
      )
      if (own.limits?.[name]) limits[name] = quantityOf(name, limit)
      if (own.requests?.[name]) requests[name] = quantityOf(name, isGuaranteed ? limit : Math.min(least, limit))
    }
    return (amount(limits.memory) ?? Infinity) < LEAST_MEMORY ? [] : [{ requests, limits }]
  })
}
