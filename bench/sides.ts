import { execa } from 'execa'
import { ArchiveBox, DIRECT_PORT, RELEASES } from '../testbed/archivebox.ts'
import { Kubectl } from '../testbed/kubectl.ts'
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
  await archivebox.install(archivebox.directService())
  await archivebox.addUsers(PASSWORD, { admin: { is_superuser: true } })
  await archivebox.capture('stock')

  const side = async (collection, origin, nodePort) => ({
    collection,
    origin,
    user: await visitor(origin).logIn(PASSWORD),
    /** Where the node reaches it, with no relay of the test bed's in between. */
    address: `http://10.88.0.1:${nodePort}`,
    onNode: (...command) => execa(bed.onNode[0], [...bed.onNode.slice(1), ...command]),
  })
  const stock = await side(archivebox, origin, DIRECT_PORT)
  await stock.user.api('/global/config', { method: 'PATCH', json: SCRIPTED.opencode.config })
  const ours = await side(library(bed), library(bed).origin, GATEWAY_PORT)
  // The commands of both sides work on one collection: the stock ones in ArchiveBox's pod, ours in the agent's.
  stock.shell = (script) => ours.collection.exec('bash', '-c', script)
  stock.context = 'python -m abx_plugins.plugins.opencode.archivebox.context'
  ours.shell = (script) =>
    kubectl.run(['exec', '--namespace=library', 'library-agent', '--', 'bash', '-c', `cd /data; ${script}`])
  ours.context = 'abx-agent context'
  return { stock, ours, stop: () => kubectl.run(['delete', 'namespace', name]) }
}
