// Runs in ArchiveBox's pod, on the Node of ArchiveBox's own image (22.12 or later), under a shell loop that restarts it.
import { readFile } from 'node:fs/promises'
import { setTimeout } from 'node:timers/promises'
import { ANY_ADDRESS } from '../lib/address.ts'
import {
  BRIDGE_ACCESS_FILE,
  BRIDGE_CODE_FILE,
  BRIDGE_DIR,
  BRIDGE_PORT,
  COMMAND_PATH,
  CONTEXT_PATH,
  SNAPSHOT_PATH,
  STATUS_PATH,
} from '../lib/bridge-protocol.ts'
import { sha256 } from '../lib/credentials.ts'
import { findServerProcess, reachServer, runningServer } from './archivebox-server.ts'
import { Inventory } from './browsers/inventory.ts'
import { browserRoutes } from './browsers/routes.ts'
import { serveCommand } from './cli/command.ts'
import { readContext } from './context/context.ts'
import { readSnapshot } from './context/snapshot.ts'
import { becomeUserOf } from './identity.ts'
import { createBridge } from './server.ts'
import { readStatus } from './status.ts'

const currentRevision = () => readFile(`${BRIDGE_DIR}/${BRIDGE_CODE_FILE}`, 'utf8').then(sha256, () => '')
const revision = await currentRevision()

// The server shows which user ArchiveBox's entrypoint chose. Nothing listens until this process is that user.
let server
while (!(server = findServerProcess())) await setTimeout(250)
becomeUserOf(server)

const inventory = new Inventory(reachServer)
const browsers = browserRoutes(inventory)
const bridge = createBridge(`${BRIDGE_DIR}/${BRIDGE_ACCESS_FILE}`, {
  calls: {
    [STATUS_PATH]: () => readStatus(revision),
    [CONTEXT_PATH]: async (query) => readContext(await inventory.readAfresh(), query),
    [SNAPSHOT_PATH]: async ({ id = '', key }) => readSnapshot(await runningServer(), id, key),
    ...browsers.calls,
  },
  sockets: { [COMMAND_PATH]: { caller: 'runtime', open: () => Promise.resolve(serveCommand) }, ...browsers.sockets },
})
bridge.server.listen(BRIDGE_PORT, ANY_ADDRESS)
console.log(`bridge ${revision.slice(0, 12)} is listening on port ${BRIDGE_PORT}`)

// An upgrade arrives as a change to the mounted ConfigMap. Running commands finish on the old code.
while ((await currentRevision()) === revision || bridge.isBusy()) await setTimeout(1000)
console.log('the code has changed; restarting')
process.exit()
