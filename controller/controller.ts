// Wires the watches, the queues and the election to the reconcilers and the webhook.
import { randomUUID } from 'node:crypto'
import { hostname } from 'node:os'
import { setTimeout } from 'node:timers/promises'
import type { KubeConfig } from '@kubernetes/client-node'
import type { Dispatcher } from 'undici'
import type { AgentTask } from '../crds/agent-task.ts'
import { ANY_ADDRESS } from '../lib/address.ts'
import { Kubernetes } from '../lib/kubernetes/client.ts'
import { AgentSchedules, keyOf, referenceOf } from '../lib/kubernetes/resources.ts'
import type { Logger } from '../lib/log.ts'
import type { Metrics } from '../lib/metrics.ts'
import { aborted } from '../lib/program.ts'
import { Cluster } from './cluster.ts'
import type { ControllerConfig } from './config.ts'
import { addFleetMetrics } from './fleet-metrics.ts'
import { certificateIn, reconcileCertificate } from './injection/certificate.ts'
import { createWebhook } from './injection/webhook.ts'
import { Leadership, leaseName } from './leadership.ts'
import { Reconcilers } from './reconcilers.ts'
import { reconcileRuntime } from './runtime/reconcile.ts'
import { watchRuntimes } from './runtime/triggers.ts'
import { reconcileSchedule } from './schedule/reconcile.ts'
import { Dispatcher as TaskDispatcher } from './tasks/dispatcher.ts'

export interface ControllerOptions {
  config: ControllerConfig
  kubeConfig: KubeConfig
  /** Carries requests to ArchiveBox, bridges and agents' pods. */
  network: Dispatcher
  bridgeCode: string
  metrics: Metrics
  log: Logger
  signal: AbortSignal
  /** Called once this replica can serve the webhook. */
  onReady?: () => void
}

/** Resolves once the signal has aborted and the lease is handed back. */
export async function runController(options: ControllerOptions): Promise<void> {
  const { config, kubeConfig, metrics, log, signal } = options
  const anyReplica = new Kubernetes(kubeConfig)
  const leadership = new Leadership({
    kubernetes: anyReplica,
    lease: { namespace: config.namespace, name: leaseName(config.release) },
    identity: `${hostname()}_${randomUUID()}`,
    leaseSeconds: config.leaseSeconds,
    log,
  })
  const api = new Kubernetes(kubeConfig, () => {
    if (!leadership.leading) throw new Error('This replica no longer leads.')
  })
  const cluster = new Cluster({ ...options, api })
  const reconcilers = new Reconcilers(leadership, metrics, log)
  const runtimes = reconcilers.add('runtime', (key) => reconcileRuntime(referenceOf(key), cluster))
  const dispatcher = new TaskDispatcher(cluster, metrics)
  const tasks = reconcilers.add('tasks', (key) => dispatcher.reconcile(referenceOf(key)))
  const schedules = reconcilers.add('schedule', (key) => reconcileSchedule(referenceOf(key), cluster))
  const certificate = reconcilers.add('certificate', () => reconcileCertificate(cluster))
  addFleetMetrics(cluster, metrics, () => leadership.leading)

  await Promise.race([cluster.synced, aborted(signal)])
  const webhook = createWebhook({ api: anyReplica, findRuntime: (reference) => cluster.runtimes.get(reference) }, log)
  await webhook.listen({ port: config.webhookPort, host: ANY_ADDRESS })
  const serveCertificate = () => {
    const current = certificateIn(cluster.webhookSecret.list()[0])
    if (!current) return
    webhook.server.setSecureContext(current)
    options.onReady?.()
  }
  serveCertificate()
  cluster.webhookSecret.onChange(serveCertificate)

  for (const cache of [cluster.webhookSecret, cluster.webhookConfiguration])
    cache.onChange(() => certificate.add('webhook'))
  watchRuntimes(cluster, (runtime) => runtimes.add(keyOf(runtime)))
  const onTask = ({ metadata: { namespace, ownerReferences = [] }, spec }: AgentTask) => {
    tasks.add(keyOf({ namespace, name: spec.runtime }))
    for (const { kind, name } of ownerReferences)
      if (kind === AgentSchedules.kind) schedules.add(keyOf({ namespace, name }))
  }
  cluster.tasks.onChange(onTask)
  cluster.runtimes.onChange(({ metadata }) => tasks.add(keyOf(metadata)))
  cluster.schedules.onChange(({ metadata }) => schedules.add(keyOf(metadata)))
  await leadership.run(signal, () => {
    log.info('elected leader')
    certificate.add('webhook')
    for (const { metadata } of cluster.runtimes.list())
      for (const queue of [runtimes, tasks]) queue.add(keyOf(metadata))
    for (const { metadata } of cluster.schedules.list()) schedules.add(keyOf(metadata))
    cluster.tasks.list().forEach(onTask)
  })
  await reconcilers.stop()
  await leadership.release().catch((error: unknown) => log.warn({ err: error }, 'could not release the lease'))
  await setTimeout(config.deregistrationMs)
  await Promise.all([webhook.close(), cluster.stop()])
}
