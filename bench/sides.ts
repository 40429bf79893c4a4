import { execa } from 'execa'
import { ArchiveBox, RELEASES } from '../testbed/archivebox.ts'
import { NODE_PORTS } from '../testbed/cluster.ts'
import { Kubectl, nodePortService } from '../testbed/kubectl.ts'
import { GATEWAY_PORT } from '../testbed/operator.ts'
import { library, PASSWORD, SCRIPTED } from '../tests/cluster/collections.ts'
import { visitor } from '../tests/support/visitor.ts'

/** Two collections on the same ArchiveBox release, OpenCode and model, each with a logged-in superuser. */
export async function startSides(bed) {
  const kubectl = new Kubectl(bed.kubeconfig)
  const name = `stock-${Date.now()}`
  const origin = `http://admin.stock.localhost:${bed.ports.spare}`
  const env = { BASE_URL: origin.replace('admin.', ''), OPENCODE_ENABLED: 'true' }
  const archivebox = new ArchiveBox(bed, { name, release: RELEASES.current, env })
  await archivebox.install()
  await archivebox.addUsers(PASSWORD, { admin: { is_superuser: true } })
  await kubectl.apply(name, nodePortService('direct', { app: name }, 'http', NODE_PORTS[3]))
  await archivebox.capture('stock')

  const side = async (collection, origin, nodePort) => ({
    collection,
    origin,
    user: await visitor(origin).logIn(PASSWORD),
    /** Where the node reaches it, with no relay of the test bed's in between. */
    address: `http://10.88.0.1:${nodePort}`,
    onNode: (...command) => execa(bed.onNode[0], [...bed.onNode.slice(1), ...command]),
  })
  const stock = await side(archivebox, origin, NODE_PORTS[3])
  await stock.user.api('/global/config', { method: 'PATCH', json: SCRIPTED.opencode.config })
  const ours = await side(library(bed), library(bed).origin, GATEWAY_PORT)
  return { stock, ours, stop: () => kubectl.run(['delete', 'namespace', name]) }
}
