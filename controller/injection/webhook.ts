import type { V1Pod } from '@kubernetes/client-node'
import fastify from 'fastify'
import type { Logger } from '../../lib/log.ts'
import { inject, type Injector } from './inject.ts'

/** The API server's own limit on an object, twice over for the review around it. */
const MAX_REVIEW_BYTES = 6 * 1024 * 1024

interface Review {
  request: { uid: string; namespace: string; object: V1Pod }
}

/** Whole fields are replaced, so that no index in the patch can be wrong. */
function patchBetween(before: V1Pod, after: V1Pod): object[] {
  const fields = (pod: V1Pod) => ({ '/metadata/annotations': pod.metadata?.annotations, '/spec': pod.spec })
  const original: Record<string, unknown> = fields(before)
  return Object.entries(fields(after)).flatMap(([path, value]) =>
    value === original[path] ? [] : [{ op: 'add', path, value }],
  )
}

/** It never denies a pod. Its certificate comes later, through `server.setSecureContext`. */
export function createWebhook(injector: Injector, log: Logger) {
  const app = fastify({ https: {}, bodyLimit: MAX_REVIEW_BYTES })
  app.post<{ Body: Review }>('/inject', async ({ body: { request } }) => {
    const { uid, namespace, object } = request
    const pod = await inject(object, namespace, injector).catch((error: unknown) => {
      log.error({ err: error, namespace }, 'injection failed; the pod is admitted unchanged')
      return object
    })
    const patch = patchBetween(object, pod)
    const change = patch.length > 0 && {
      patchType: 'JSONPatch',
      patch: Buffer.from(JSON.stringify(patch)).toString('base64'),
    }
    return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: { uid, allowed: true, ...change } }
  })
  return app
}
