// Runs in ArchiveBox's pod, on the Node of ArchiveBox's own image (22.12 or later), under a shell loop that restarts it.
import { readFile } from 'node:fs/promises'
import { setTimeout } from 'node:timers/promises'
import { ANY_ADDRESS } from '../lib/address.ts'
import { BRIDGE_ACCESS_FILE, BRIDGE_CODE_FILE, BRIDGE_DIR, BRIDGE_PORT } from '../lib/bridge-protocol.ts'
import { sha256 } from '../lib/credentials.ts'
import { becomeUserOf } from './identity.ts'
import { findServerProcess } from './archivebox-server.ts'
import { createBridge } from './server.ts'

const currentRevision = () => readFile(`${BRIDGE_DIR}/${BRIDGE_CODE_FILE}`, 'utf8').then(sha256, () => '')
const revision = await currentRevision()

// The server shows which user ArchiveBox's entrypoint chose. Nothing listens until this process is that user.
let server
while (!(server = findServerProcess())) await setTimeout(250)
becomeUserOf(server)

const bridge = createBridge({ accessFile: `${BRIDGE_DIR}/${BRIDGE_ACCESS_FILE}`, revision })
bridge.server.listen(BRIDGE_PORT, ANY_ADDRESS)
console.log(`bridge ${revision.slice(0, 12)} is listening on port ${BRIDGE_PORT}`)

// An upgrade arrives as a change to the mounted ConfigMap. Running commands finish on the old code.
while ((await currentRevision()) === revision || bridge.isBusy()) await setTimeout(1000)
console.log('the code has changed; restarting')
process.exit()
