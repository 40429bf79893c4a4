import type { Condition } from '../crds/fields.ts'

/** Sets one condition, keeping its transition time while its status stays the same. */
export function withCondition(conditions: Condition[] = [], next: Omit<Condition, 'lastTransitionTime'>): Condition[] {
  const previous = conditions.find(({ type }) => type === next.type)
  const now = new Date().toISOString().replace(/\.\d+/, '')
  const updated = { ...next, lastTransitionTime: previous?.status === next.status ? previous.lastTransitionTime : now }
  return previous ? conditions.with(conditions.indexOf(previous), updated) : [...conditions, updated]
}
