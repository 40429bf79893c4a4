// Typed calls to the API server. Credentials and TLS come from @kubernetes/client-node; its generated
// clients are not used, because they open a connection per call and rename or drop fields when serialising.
import type { AgentOptions } from 'node:https'
import { HttpMethod, KubeConfig, RequestContext } from '@kubernetes/client-node'
import { Agent, request, type Dispatcher } from 'undici'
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
/** Each of a runtime's bridge ConfigMaps is 200 KB. */
const PAGE_LENGTH = 25
const DEADLINE_MS = 10_000
/** Below the API server's 90 s, and the 60 s of common load balancers. */
const IDLE_CONNECTION_MS = 50_000

export class ApiError extends Error {
  override readonly name = 'ApiError'
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

/** Validation, admission or RBAC will not have the object, so trying again at once is no use. */
export const isRefusal = (error: unknown): error is ApiError =>
  error instanceof ApiError && [400, 403, 422].includes(error.status)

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
  metadata: { resourceVersion: string; continue?: string }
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

  /** The named kubeconfig; else the usual one, or the pod's service account. */
  static fromEnvironment(kubeconfig: string | undefined): Kubernetes {
    const config = new KubeConfig()
    // The library reads only the variable as a list of files.
    if (kubeconfig) process.env.KUBECONFIG = kubeconfig
    config.loadFromDefault()
    return new Kubernetes(config)
  }

  get<T>(resource: Resource<T>, reference: Reference): Promise<Stored<T> | undefined> {
    return this.#call<Stored<T>>('GET', resourcePath(resource, reference)).catch(ignoring(404))
  }

  /** A page at a time, each made smaller by `trim` before the next is fetched. */
  async list<T>(
    resource: Resource<T>,
    { namespace, ...selectors }: Selection = {},
    trim = (object: Stored<NoInfer<T>>) => object,
  ): Promise<List<T>> {
    const items: Stored<T>[] = []
    for (let next: string | undefined; ;) {
      const query = Object.fromEntries(
        Object.entries({ ...selectors, limit: PAGE_LENGTH, continue: next }).filter(([, value]) => value),
      )
      const page = await this.#call<List<T>>('GET', resourcePath(resource, { namespace }), { query })
      items.push(...page.items.map(trim))
      next = page.metadata.continue
      if (!next) return { metadata: page.metadata, items }
    }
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

  /** With a uid, deletes this very object, and never a successor of the same name. */
  async delete(resource: Resource<unknown>, { metadata }: Named<unknown>): Promise<void> {
    const body = { preconditions: { uid: metadata.uid } }
    await this.#call('DELETE', resourcePath(resource, metadata), { body }).catch(ignoring(404, 409))
  }

  /** The library's own dispatcher drops a connection after 4 s, so most calls would begin with a TLS handshake. */
  async #connect(context: RequestContext): Promise<Dispatcher | undefined> {
    const tls: AgentOptions = {}
    await this.config.applyToHTTPSOptions(tls)
    const route = this.config.createDispatcherOptions(this.config.getCurrentCluster(), tls)
    // Of several first calls, the one that gets here first decides for all.
    return (this.#dispatcher ??=
      route.type === 'agent'
        ? new Agent({ connect: route.connect, keepAliveTimeout: IDLE_CONNECTION_MS })
        : context.getDispatcher())
  }

  async #call<T>(method: Dispatcher.HttpMethod, path: string, { body, type, query }: Call = {}): Promise<T> {
    const url = `${this.config.getCurrentCluster()?.server ?? ''}${path}`
    const context = new RequestContext(url, HttpMethod.GET)
    await this.config.applySecurityAuthentication(context)
    const dispatcher = this.#dispatcher ?? (await this.#connect(context))
    if (method !== 'GET') this.#beforeWrite()
    const response = await request(url, {
      method,
      query,
      dispatcher,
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
