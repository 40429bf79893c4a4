import { ListWatch, Watch } from '@kubernetes/client-node'
import type { Logger } from '../log.ts'
import type { Kubernetes, Selection } from './client.ts'
import { keyOf, resourcePath, type KubernetesObject, type Reference, type Resource, type Stored } from './resources.ts'

const RETRY_MS = 1000
/** How long an object that this process has written is preferred to a watch that has not shown it. */
const OWN_WRITE_MS = 10_000

const versionOf = (object: KubernetesObject | undefined): number => Number(object?.metadata?.resourceVersion ?? 0)

/** Takes from an object what is large and never read. */
export type Trim<T> = (object: Stored<T>) => void

/** Who wrote which field is half of a small object. */
const dropFieldOwners: Trim<KubernetesObject> = ({ metadata }) =>
  metadata.managedFields?.forEach((entry) => delete entry.fieldsV1)

/**
 * A watched copy of some objects. The library's informer stops for good at most errors; this starts it again,
 * and meanwhile keeps answering from what it last saw.
 */
export class Cache<T extends KubernetesObject> {
  /** Resolves once the first lists have arrived. */
  readonly synced: Promise<unknown>
  readonly #informers: ListWatch<Stored<T>>[] = []
  readonly #ownWrites = new Map<string, Stored<T>>()
  readonly #stopped = new AbortController()

  /** It holds what any of the selections picks. */
  constructor(kubernetes: Kubernetes, resource: Resource<T>, selections: Selection[], log: Logger, trimMore?: Trim<T>) {
    const trim = (object: Stored<T>) => (dropFieldOwners(object), trimMore?.(object), object)
    const follow = (selection: Selection) => {
      const listed = Promise.withResolvers<undefined>()
      const list = async () => {
        const result = await kubernetes.list(resource, selection, trim)
        // The informer stores the items as soon as this returns.
        setImmediate(listed.resolve, undefined)
        return result
      }
      const path = resourcePath(resource, { namespace: selection.namespace })
      const informer = new ListWatch(
        path,
        new Watch(kubernetes.config),
        list,
        false,
        selection.labelSelector,
        selection.fieldSelector,
      )
      let timer: NodeJS.Timeout | undefined
      const retry = (error: unknown) => {
        if (this.#stopped.signal.aborted) return
        log.warn({ err: error, resource: resource.plural }, 'watch failed; trying again')
        clearTimeout(timer)
        timer = setTimeout(start, RETRY_MS)
      }
      const start = () => void (this.#stopped.signal.aborted || informer.start().catch(retry))
      informer.on('error', retry)
      informer.on('change', (object) => this.#forgetOwnWrite(trim(object)))
      this.#informers.push(informer)
      start()
      return listed.promise
    }
    this.synced = Promise.all(selections.map(follow))
  }

  get(reference: Reference): Stored<T> | undefined {
    return this.#ownWrites.get(keyOf(reference)) ?? this.#watched(reference)
  }

  list(namespace?: string): readonly Stored<T>[] {
    const watched = ([] as Stored<T>[]).concat(...this.#informers.map((informer) => informer.list(namespace)))
    const own = [...this.#ownWrites.values()].filter(({ metadata }) => !namespace || metadata.namespace === namespace)
    const outdated = new Set(own.map(({ metadata }) => this.#watched(metadata)))
    return own.length === 0 ? watched : watched.filter((object) => !outdated.has(object)).concat(own)
  }

  /** Shows what this process has just written, ahead of the watch. */
  put(object: Stored<T>): void {
    if (versionOf(this.get(object.metadata)) >= versionOf(object)) return
    this.#ownWrites.set(keyOf(object.metadata), object)
    const { namespace, name, resourceVersion } = object.metadata
    setTimeout(() => this.#forgetOwnWrite({ metadata: { namespace, name, resourceVersion } }), OWN_WRITE_MS).unref()
  }

  /** Calls back for every addition, change and deletion, once the cache shows it. */
  onChange(listener: (object: Stored<T>) => void): void {
    // The informer announces a relist's deletions before it has stored the new list.
    for (const informer of this.#informers) informer.on('change', (object) => queueMicrotask(() => listener(object)))
  }

  async stop(): Promise<void> {
    this.#stopped.abort()
    await Promise.all(this.#informers.map((informer) => informer.stop()))
  }

  #watched({ name, namespace }: Reference): Stored<T> | undefined {
    let found: Stored<T> | undefined
    for (const informer of this.#informers) found ??= informer.get(name, namespace)
    return found
  }

  #forgetOwnWrite(upTo: KubernetesObject & { metadata: Reference }): void {
    const key = keyOf(upTo.metadata)
    if (versionOf(this.#ownWrites.get(key)) <= versionOf(upTo)) this.#ownWrites.delete(key)
  }
}

/** A program's caches, which sync and stop together. */
export class Caches {
  readonly #kubernetes: Kubernetes
  readonly #served: string[]
  readonly #log: Logger
  readonly #caches: Pick<Cache<KubernetesObject>, 'synced' | 'stop'>[] = []

  /** With no namespace listed, all are served. */
  constructor(kubernetes: Kubernetes, served: string[], log: Logger) {
    this.#kubernetes = kubernetes
    this.#served = served
    this.#log = log
  }

  get synced(): Promise<unknown> {
    return Promise.all(this.#caches.map(({ synced }) => synced))
  }

  /** In the namespaces that are served, and in `also`. */
  watch<T extends KubernetesObject>(
    resource: Resource<T>,
    { labelSelector, also, trim }: { labelSelector?: string; also?: string; trim?: Trim<T> } = {},
  ): Cache<T> {
    const namespaces = this.#served.length > 0 ? new Set([...this.#served, ...(also ? [also] : [])]) : [undefined]
    return this.#add(
      resource,
      [...namespaces].map((namespace) => ({ namespace, labelSelector })),
      trim,
    )
  }

  /** One object, which RBAC can then grant by name. */
  watchOne<T extends KubernetesObject>(resource: Resource<T>, { namespace, name }: Reference): Cache<T> {
    return this.#add(resource, [{ namespace, fieldSelector: `metadata.name=${name}` }])
  }

  async stop(): Promise<void> {
    await Promise.all(this.#caches.map((cache) => cache.stop()))
  }

  #add<T extends KubernetesObject>(resource: Resource<T>, selections: Selection[], trim?: Trim<T>): Cache<T> {
    const cache = new Cache(this.#kubernetes, resource, selections, this.#log, trim)
    this.#caches.push(cache)
    return cache
  }
}
