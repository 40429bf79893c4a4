// Typed calls to the API server. Credentials and TLS come from @kubernetes/client-node; its generated
// clients are not used, because they open a connection per call and rename or drop fields when serialising.
import { HttpMethod, KubeConfig, RequestContext } from '@kubernetes/client-node'
import { request, type Dispatcher } from 'undici'
import { mergePatch } from './merge-patch.ts'
import {
  resourcePath,
  type KubernetesObject,
  type Named,
  type Reference,
  type Resource,
  type Stored,
} from './resources.ts'

export const FIELD_MANAGER = 'archivebox-agent'
const DEADLINE_MS = 10_000

export class ApiError extends Error {
  override readonly name = 'ApiError'
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

/** For `.catch()`: turns these statuses into `undefined`. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof ApiError && statuses.includes(error.status))) throw error
  }
}

export interface Selection {
  namespace?: string
  labelSelector?: string
  fieldSelector?: string
}

export interface List<T> {
  metadata: { resourceVersion: string }
  items: Stored<T>[]
}

interface Call {
  body?: object
  type?: string
  query?: object
}

export class Kubernetes {
  readonly config: KubeConfig
  readonly #beforeWrite: () => void
  #dispatcher: Dispatcher | undefined

  /** `beforeWrite` may throw to stop a write from being sent. */
  constructor(config: KubeConfig, beforeWrite: () => void = () => undefined) {
    this.config = config
    this.#beforeWrite = beforeWrite
  }

  /** The pod's service account, or the kubeconfig outside a cluster. */
  static fromEnvironment(): Kubernetes {
    const config = new KubeConfig()
    config.loadFromDefault()
    return new Kubernetes(config)
  }

  get<T>(resource: Resource<T>, reference: Reference): Promise<Stored<T> | undefined> {
    return this.#call<Stored<T>>('GET', resourcePath(resource, reference)).catch(ignoring(404))
  }

  list<T>(resource: Resource<T>, { namespace, ...query }: Selection = {}): Promise<List<T>> {
    return this.#call('GET', resourcePath(resource, { namespace }), { query })
  }

  create<T>(resource: Resource<T>, object: Named<NoInfer<T>>): Promise<Stored<T>> {
    const path = resourcePath(resource, { namespace: object.metadata.namespace })
    return this.#call('POST', path, { body: typed(resource, object), query: { fieldManager: FIELD_MANAGER } })
  }

  /** Takes an object through validation and admission, and stores nothing. */
  tryOut<T extends KubernetesObject>(resource: Resource<T>, object: NoInfer<T>): Promise<T> {
    const path = resourcePath(resource, { namespace: object.metadata?.namespace })
    return this.#call('POST', path, { body: typed(resource, object), query: { dryRun: 'All' } })
  }

  /** Fails with 409 if the object has changed since it was read. */
  replace<T>(resource: Resource<T>, object: Stored<NoInfer<T>>, subresource = ''): Promise<Stored<T>> {
    const path = resourcePath(resource, object.metadata) + subresource
    return this.#call('PUT', path, { body: typed(resource, object), query: { fieldManager: FIELD_MANAGER } })
  }

  /** Server-side apply, taking back any field that someone else has changed. */
  apply<T>(resource: Resource<T>, object: Named<NoInfer<T>>): Promise<Stored<T>> {
    return this.#call('PATCH', resourcePath(resource, object.metadata), {
      body: typed(resource, object),
      type: 'application/apply-patch+yaml',
      query: { fieldManager: FIELD_MANAGER, force: true },
    })
  }

  /** A JSON merge patch. */
  patch<T>(resource: Resource<T>, reference: Reference, body: object, subresource = ''): Promise<Stored<T>> {
    return this.#call('PATCH', resourcePath(resource, reference) + subresource, {
      body,
      type: 'application/merge-patch+json',
      query: { fieldManager: FIELD_MANAGER },
    })
  }

  /** Writes just the fields that differ from the object's, so that several writers can each keep their own. */
  async patchStatus<T extends { status?: object }>(
    resource: Resource<T>,
    object: Stored<NoInfer<T>>,
    wanted: NonNullable<T['status']>,
  ): Promise<Stored<T>> {
    const status = mergePatch(object.status ?? {}, wanted)
    // The uid keeps it off a successor of the same name.
    return status
      ? this.patch(resource, object.metadata, { metadata: { uid: object.metadata.uid }, status }, '/status')
      : object
  }

  /** Deletes this very object, never a successor of the same name. */
  async delete(resource: Resource<unknown>, { metadata }: Stored<unknown>): Promise<void> {
    const body = { preconditions: { uid: metadata.uid } }
    await this.#call('DELETE', resourcePath(resource, metadata), { body }).catch(ignoring(404, 409))
  }

  async #call<T>(method: Dispatcher.HttpMethod, path: string, { body, type, query }: Call = {}): Promise<T> {
    const url = `${this.config.getCurrentCluster()?.server ?? ''}${path}`
    const context = new RequestContext(url, HttpMethod.GET)
    await this.config.applySecurityAuthentication(context)
    this.#dispatcher ??= context.getDispatcher()
    if (method !== 'GET') this.#beforeWrite()
    const response = await request(url, {
      method,
      query,
      dispatcher: this.#dispatcher,
      headers: { ...context.getHeaders(), accept: 'application/json', 'content-type': type ?? 'application/json' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(DEADLINE_MS),
    })
    const text = await response.body.text()
    if (response.statusCode < 300) return JSON.parse(text) as T
    const isStatus = response.headers['content-type'] === 'application/json'
    throw new ApiError(response.statusCode, isStatus ? (JSON.parse(text) as { message: string }).message : text)
  }
}

const typed = ({ apiVersion, kind }: Resource<unknown>, object: object): object => ({ apiVersion, kind, ...object })
