import type { Condition } from '../crds/fields.ts'
import { timestamp } from '../lib/time.ts'

export type Observation = Pick<Condition, 'type' | 'status' | 'reason' | 'message'>

/** A condition keeps its transition time while its status stays the same. */
export function updateConditions(
  previous: Condition[] = [],
  observed: Observation[],
  observedGeneration: number | undefined,
): Condition[] {
  const now = timestamp()
  return observed.map((next) => {
    const same = previous.find(({ type, status }) => type === next.type && status === next.status)
    return { ...next, observedGeneration, lastTransitionTime: same?.lastTransitionTime ?? now }
  })
}
