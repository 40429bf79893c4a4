import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { Agent } from 'undici'
import { ANY_ADDRESS } from '../lib/address.ts'
import { Kubernetes } from '../lib/kubernetes/client.ts'
import { AgentTasks } from '../lib/kubernetes/resources.ts'
import { createLog } from '../lib/log.ts'
import { Metrics } from '../lib/metrics.ts'
import { aborted, DEREGISTRATION_MS, keepHeapSmall, stopSignal } from '../lib/program.ts'
import { ClusterDirectory } from './cluster-directory.ts'
import { readGatewayConfig } from './config.ts'
import { createGateway } from './gateway.ts'
import { StaticFiles } from './static-files.ts'
import { TaskStore } from './tasks/task-store.ts'

keepHeapSmall()
const config = readGatewayConfig()
const log = createLog('gateway', config.logLevel)
const stop = stopSignal()
const metrics = new Metrics()
let ready = false
await metrics.serve(config.metricsPort, () => ready)

const api = Kubernetes.fromEnvironment(config.kubeconfig)
const directory = new ClusterDirectory(api, config, log)
const files = await StaticFiles.open(fileURLToPath(new URL('static', import.meta.url)))
const gateway = await createGateway({
  directory,
  files,
  tasks: new TaskStore(api, directory.watch(AgentTasks)),
  network: new Agent(),
  metrics,
  log,
  requestTimeoutMs: config.requestTimeoutMs,
})
await Promise.race([directory.synced, aborted(stop)])
await once(gateway.fronted.listen(config.httpPort, ANY_ADDRESS), 'listening')
await once(gateway.adopted.listen(config.adoptedPort, ANY_ADDRESS), 'listening')
ready = true
log.info('serving')

await aborted(stop)
await setTimeout(DEREGISTRATION_MS)
await gateway.close()
process.exit()
