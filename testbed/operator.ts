// Builds the project's images and installs its chart, as an administrator would.
import { setTimeout } from 'node:timers/promises'
import { RUNTIME_LABEL } from '../crds/names.ts'
import type { Cluster } from './cluster.ts'
import { nodePortService, type Kubectl } from './kubectl.ts'
import { NODE_PORTS } from './node.ts'

export const RELEASE = 'archivebox-agent'
const TAG = 'dev'
export const OPERATOR_IMAGE = `archivebox-agent/operator:${TAG}`

export async function buildImages(cluster: Cluster): Promise<void> {
  // One after the other, so that the second finds the first's npm layer.
  await cluster.buildImage(OPERATOR_IMAGE, 'docker/operator.Dockerfile')
  await cluster.buildImage(`archivebox-agent/runtime:${TAG}`, 'docker/runtime.Dockerfile')
}

export async function installOperator(kubectl: Kubectl, values: object = {}): Promise<void> {
  await kubectl.createNamespace(RELEASE)
  await kubectl.helm(
    ['upgrade', '--install', RELEASE, 'charts/archivebox-agent', '--namespace', RELEASE, '--wait', '--values', '-'],
    JSON.stringify({ image: { tag: TAG }, runtimeImage: { tag: TAG }, ...values }),
  )
  await kubectl.apply(
    RELEASE,
    nodePortService('outside', { 'app.kubernetes.io/component': 'gateway' }, 'http', NODE_PORTS.gateway),
  )
}

/** Helm returns when the pods are ready, a moment before the API server can reach the webhook through its Service. */
export async function awaitWebhook(kubectl: Kubectl): Promise<void> {
  const trial = ['run', 'trial', '--namespace=default', '--image=archivebox', `--labels=${RUNTIME_LABEL}=trial`]
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await setTimeout(500)) {
    const pod = await kubectl.run([...trial, '--dry-run=server', '--output=json'])
    if (pod.includes('OPENCODE_ENABLED')) return
  }
  throw new Error("The operator's webhook has not changed a labelled pod within a minute.")
}
