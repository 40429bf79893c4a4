import { randomBytes } from 'node:crypto'
import { afterAll, inject } from 'vitest'
import { ArchiveBox } from '../../testbed/archivebox.ts'
import { Kubectl } from '../../testbed/kubectl.ts'
import { visitor } from '../support/visitor.ts'
import * as collections from './collections.ts'

export const bed = inject('bed')
export const kubectl = new Kubectl(bed.kubeconfig)
export const library = collections.library(bed)
export const annex = collections.annex(bed)

export const admin = ({ origin }) => visitor(origin).logIn(collections.PASSWORD)

export const read = kubectl.read.bind(kubectl)

/** Runs a script in a collection's agent pod, in the collection's folder. Gives what it prints. */
export const inAgent = ({ name }, script, input) =>
  kubectl.run(
    [
      'exec',
      '--namespace',
      name,
      `${name}-agent`,
      ...(input ? ['--stdin'] : []),
      '--',
      'bash',
      '-c',
      `cd /data\n${script}`,
    ],
    input,
  )

export const conditionOf = async ({ name }, wanted) =>
  (await read(name, 'agentruntime', name)).status?.conditions.find(({ type }) => type === wanted)

/** The command lines in ArchiveBox's pod. */
export const processesIn = async (collection) => (await collection.exec('ps', '-eww', '-o', 'args=')).split('\n')

/** A collection for one test file to change as it likes. The direct port leads straight to its ArchiveBox. */
export function ownCollection(release, { port = bed.ports.gateway, ...options } = {}) {
  const name = `own-${randomBytes(3).toString('hex')}`
  const origin = `http://${name}.test:${port}`
  const env = { BASE_URL: origin, ...(!options.labelled && { OPENCODE_ENABLED: 'true' }), ...options.env }
  const collection = new ArchiveBox(bed, { name, release, ...options, env })
  afterAll(async () => {
    await kubectl.run(['delete', 'service', 'direct', '--namespace', name, '--ignore-not-found'])
    await kubectl.run(['delete', 'namespace', name, '--wait=false'])
  })
  return Object.assign(collection, {
    origin,
    async start(...others) {
      await collection.install(collection.directService(), ...others)
      await collection.addUsers(collections.PASSWORD, { admin: { is_superuser: true } })
    },
    /** The same person, at the same address, but with no gateway in between. */
    direct: ({ cookies } = {}, at = origin) => visitor(at, { port: bed.ports.direct, tls: false, cookies }),
  })
}
