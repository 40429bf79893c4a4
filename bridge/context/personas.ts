import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { Refusal } from '../refusal.ts'

/** Upper case first, so that ß and ss meet as in Python's `casefold`. */
const folded = (name: string): string => name.toUpperCase().toLowerCase()

export const sameName = (name: string) => (other: string) => folded(name) === folded(other)

/** A persona's folder keeps the spelling that it was made with, whatever the case of the name now. */
export async function describePersonas(names: string[], personasDir: string): Promise<object[]> {
  const folders = await readdir(personasDir).catch(() => [])
  return names.map((name) => {
    const [folder = name, other] = folders.filter(sameName(name))
    if (other)
      throw new Refusal(`Persona "${name}" has two folders in ${personasDir}, "${folder}" and "${other}". Rename one.`)
    return { name, path: join(personasDir, folder), profile: join(personasDir, folder, 'chrome_profile') }
  })
}
