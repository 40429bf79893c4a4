// Wires the watches, the queue and the election to the reconciler.
import { randomUUID } from 'node:crypto'
import { hostname } from 'node:os'
import type { KubeConfig } from '@kubernetes/client-node'
import type { Dispatcher } from 'undici'
import { Kubernetes } from '../lib/kubernetes/client.ts'
import { keyOf, referenceOf } from '../lib/kubernetes/resources.ts'
import type { Logger } from '../lib/log.ts'
import type { Metrics } from '../lib/metrics.ts'
import { aborted } from '../lib/program.ts'
import { Cluster } from './cluster.ts'
import type { ControllerConfig } from './config.ts'
import { Leadership } from './leadership.ts'
import { reconcileRuntime } from './runtime/reconcile.ts'
import { watchRuntimes } from './runtime/triggers.ts'
import { WorkQueue } from './work-queue.ts'

/** Runs mostly wait on the network, some of them on an ArchiveBox that does not answer. */
const CONCURRENCY = 16

export interface ControllerOptions {
  config: ControllerConfig
  kubeConfig: KubeConfig
  /** Carries requests to ArchiveBox and to agents' pods. */
  network: Dispatcher
  metrics: Metrics
  log: Logger
  signal: AbortSignal
  onSynced?: () => void
}

/** Resolves once the signal has aborted and the lease is handed back. */
export async function runController(options: ControllerOptions): Promise<void> {
  const { config, kubeConfig, network, metrics, log, signal } = options
  const leadership = new Leadership({
    kubernetes: new Kubernetes(kubeConfig),
    lease: { namespace: config.namespace, name: `${config.release}-controller` },
    identity: `${hostname()}_${randomUUID()}`,
    leaseSeconds: config.leaseSeconds,
    log,
  })
  const api = new Kubernetes(kubeConfig, () => {
    if (!leadership.leading) throw new Error('This replica no longer leads.')
  })
  const cluster = new Cluster(api, network, config, log)

  const duration = metrics.seconds('reconcile_duration_seconds', 'Time taken by one reconcile.', ['result'])
  const queue = new WorkQueue({
    concurrency: CONCURRENCY,
    async work(key) {
      if (!leadership.leading) return undefined
      const done = duration.startTimer()
      try {
        const again = await reconcileRuntime(referenceOf(key), cluster)
        done({ result: 'done' })
        return again
      } catch (error) {
        done({ result: 'error' })
        throw error
      }
    },
    onError: (runtime, error) => log.error({ runtime, err: error }, 'reconcile failed; trying again'),
  })
  metrics.gauge('work_queue_depth', 'Objects waiting to be reconciled.', [], (gauge) => gauge.set(queue.depth))
  metrics.gauge('leader', '1 on the replica that leads.', [], (gauge) => gauge.set(Number(leadership.leading)))
  metrics.gauge('runtimes', 'Runtimes by state, from the leader.', ['state'], (gauge) => {
    if (leadership.leading)
      for (const { status } of cluster.runtimes.list()) gauge.inc({ state: status?.state ?? 'Waiting' })
  })

  await Promise.race([cluster.synced, aborted(signal)])
  options.onSynced?.()
  watchRuntimes(cluster, (runtime) => queue.add(keyOf(runtime)))
  await leadership.run(signal, () => {
    log.info('elected leader')
    for (const { metadata } of cluster.runtimes.list()) queue.add(keyOf(metadata))
  })
  await queue.stop()
  await cluster.stop()
  await leadership.release().catch((error: unknown) => log.warn({ err: error }, 'could not release the lease'))
}
