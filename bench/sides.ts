import { basicAuthorization } from '../lib/credentials.ts'
import { MOUNT } from '../lib/routes.ts'
import { ArchiveBox, RELEASES } from '../testbed/archivebox.ts'
import { forward } from '../testbed/forward.ts'
import { Kubectl } from '../testbed/kubectl.ts'
import { NODE_PORTS } from '../testbed/node.ts'
import { NODE_IP } from '../testbed/onenode.ts'
import { library, PASSWORD, SCRIPTED } from '../tests/cluster/collections.ts'
import { extension, keysOf } from '../tests/support/tasks.ts'
import { visitor } from '../tests/support/visitor.ts'

/** Two collections on the same ArchiveBox release, OpenCode and model, each with a logged-in superuser. */
export async function startSides(bed) {
  const kubectl = new Kubectl(bed.kubeconfig)
  const name = `stock-${Date.now()}`
  const origin = `http://admin.stock.localhost:${bed.ports.direct}`
  const env = { BASE_URL: origin.replace('admin.', ''), OPENCODE_ENABLED: 'true' }
  const archivebox = new ArchiveBox(bed, { name, release: RELEASES.current, env })
  await archivebox.install(archivebox.directService())
  await archivebox.addUsers(PASSWORD, { admin: { is_superuser: true } })
  await archivebox.capture('stock')

  async function side(collection, origin, port) {
    // Only for Chromium, which has to use the origin's own port.
    await forward({ host: NODE_IP, port }, Number(new URL(origin).port))
    const keys = await keysOf(collection)
    const where = { port: { host: NODE_IP, port } }
    const user = await visitor(origin, where).logIn(PASSWORD)
    const client = extension(origin.replace('admin.', 'api.'), keys.admin, keys.snapshot, where)
    return {
      bed,
      kubectl,
      collection,
      origin,
      user,
      client,
      mount: MOUNT,
      port: where.port,
      address: `http://${NODE_IP}:${port}`,
    }
  }
  const stock = await side(archivebox, origin, NODE_PORTS.direct)
  await stock.user.api('/global/config', { method: 'PATCH', json: SCRIPTED.opencode.config })
  const ours = await side(library(bed), library(bed).origin, NODE_PORTS.gateway)
  const addressOf = (...object) =>
    kubectl.run(['get', '--namespace=library', ...object, '--output=jsonpath={.status.podIP}{.spec.clusterIP}'])
  const at = (host, port, options) => ({
    port: { host, port },
    address: `http://${host}:${port}`,
    user: visitor(ours.origin, { port: { host, port }, ...options }),
  })

  // The commands of both sides work on one collection: the stock ones in ArchiveBox's pod, ours in the agent's.
  stock.shell = (script) => ours.collection.exec('bash', '-c', script)
  stock.context = 'python -m abx_plugins.plugins.opencode.archivebox.context'
  ours.shell = (script) =>
    kubectl.run(['exec', '--namespace=library', 'library-agent', '--', 'bash', '-c', `cd /data; ${script}`])
  ours.context = 'abx-agent context'
  // Our collection through its own ArchiveBox: the adopted way, and ArchiveBox's pages with no front door.
  stock.own = stock
  ours.own = { ...ours, ...at(await addressOf('service/library'), 5797, { cookies: ours.user.cookies }) }

  const sides = { stock, ours, stop: () => kubectl.run(['delete', 'namespace', name]) }
  /** OpenCode's own port. It changes with the pod. */
  sides.direct = {
    mount: '',
    async locate() {
      await ours.user.api('/session/status')
      const password = await ours.shell(
        `tr '\\0' '\\n' </proc/$(pgrep -x opencode)/environ | sed -n s/^OPENCODE_SERVER_PASSWORD=//p`,
      )
      Object.assign(
        this,
        at(await addressOf('pod/library-agent'), 4096, {
          mount: '',
          always: { authorization: basicAuthorization(password), origin: '' },
        }),
      )
    },
  }
  return sides
}

/** For a measure that OpenCode can also take with no proxy. */
export const WITH_DIRECT = { on: ['stock', 'ours', 'direct'], before: (side) => side.locate?.() }
