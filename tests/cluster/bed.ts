import { randomBytes } from 'node:crypto'
import { afterAll, inject } from 'vitest'
import { ArchiveBox } from '../../testbed/archivebox.ts'
import { NODE_PORTS } from '../../testbed/cluster.ts'
import { Kubectl, nodePortService } from '../../testbed/kubectl.ts'
import { visitor } from '../support/visitor.ts'
import * as collections from './collections.ts'

export const bed = inject('bed')
export const kubectl = new Kubectl(bed.kubeconfig)
export const library = collections.library(bed)
export const annex = collections.annex(bed)

export const admin = ({ origin }) => visitor(origin).logIn(collections.PASSWORD)

export const read = async (namespace, ...what) =>
  JSON.parse(await kubectl.run(['get', '--namespace', namespace, '--output=json', ...what]))

/** A collection for one test file to change as it likes. The spare port leads straight to its ArchiveBox. */
export function ownCollection(release) {
  const name = `own-${randomBytes(3).toString('hex')}`
  const origin = `http://${name}.test:${bed.ports.gateway}`
  const collection = new ArchiveBox(bed, { name, release, env: { BASE_URL: origin, OPENCODE_ENABLED: 'true' } })
  afterAll(async () => {
    await kubectl.run(['delete', 'service', 'direct', '--namespace', name, '--ignore-not-found'])
    await kubectl.run(['delete', 'namespace', name, '--wait=false'])
  })
  return Object.assign(collection, {
    origin,
    async start() {
      await collection.install()
      await kubectl.apply(name, nodePortService('direct', { app: name }, 'http', NODE_PORTS[3]))
      await collection.addUsers(collections.PASSWORD, { admin: { is_superuser: true } })
    },
    /** The same person, at the same address, but with no gateway in between. */
    direct: ({ cookies } = {}, at = origin) => visitor(at, { port: bed.ports.spare, tls: false, cookies }),
  })
}
