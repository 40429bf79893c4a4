import { isDeepStrictEqual } from 'node:util'

type Fields = Record<string, unknown>

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** What would be sent of a value. */
const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null))

/** The JSON merge patch from one object to another. Undefined where they are the same. */
export function mergePatch(before: object, after: object): Fields | undefined {
  const changes = Object.keys({ ...before, ...after }).flatMap((name) => {
    const [old, wanted] = [plain((before as Fields)[name]), plain((after as Fields)[name])]
    if (isDeepStrictEqual(old, wanted)) return []
    return [[name, isFields(old) && isFields(wanted) ? mergePatch(old, wanted) : wanted] as const]
  })
  return changes.length > 0 ? Object.fromEntries(changes) : undefined
}
