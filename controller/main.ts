import { readFile } from 'node:fs/promises'
import { Agent } from 'undici'
import { Kubernetes } from '../lib/kubernetes/client.ts'
import { createLog } from '../lib/log.ts'
import { Metrics } from '../lib/metrics.ts'
import { keepHeapSmall, stopSignal } from '../lib/program.ts'
import { readControllerConfig } from './config.ts'
import { runController } from './controller.ts'

keepHeapSmall()
const config = readControllerConfig()
const metrics = new Metrics()
let ready = false
await metrics.serve(config.metricsPort, () => ready)
await runController({
  config,
  kubeConfig: Kubernetes.fromEnvironment(config.kubeconfig).config,
  network: new Agent(),
  bridgeCode: await readFile(new URL('bridge.js', import.meta.url), 'utf8'),
  metrics,
  log: createLog('controller', config.logLevel),
  signal: stopSignal(),
  onReady: () => (ready = true),
})
process.exit()
