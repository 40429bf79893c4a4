import { ListWatch, Watch } from '@kubernetes/client-node'
import type { Logger } from '../log.ts'
import type { Kubernetes, Selection } from './client.ts'
import { keyOf, resourcePath, type KubernetesObject, type Reference, type Resource, type Stored } from './resources.ts'

const RETRY_MS = 1000
/** How long an object that this process has written is preferred to a watch that has not shown it. */
const OWN_WRITE_MS = 10_000

const versionOf = (object: KubernetesObject | undefined): number => Number(object?.metadata?.resourceVersion ?? 0)

/**
 * A watched copy of some objects. The library's informer stops for good at most errors; this starts it again,
 * and meanwhile keeps answering from what it last saw.
 */
export class Cache<T extends KubernetesObject> {
  /** Resolves once the first list has arrived. */
  readonly synced: Promise<void>
  readonly #informer: ListWatch<Stored<T>>
  readonly #ownWrites = new Map<string, Stored<T>>()
  #retry: NodeJS.Timeout | undefined
  #stopped = false

  constructor(kubernetes: Kubernetes, resource: Resource<T>, selection: Selection, log: Logger) {
    const listed = Promise.withResolvers<undefined>()
    this.synced = listed.promise
    const list = async () => {
      const result = await kubernetes.list(resource, selection)
      // The informer stores the items as soon as this returns.
      setImmediate(listed.resolve, undefined)
      return result
    }
    const path = resourcePath(resource, { namespace: selection.namespace })
    const { labelSelector, fieldSelector } = selection
    this.#informer = new ListWatch(path, new Watch(kubernetes.config), list, false, labelSelector, fieldSelector)
    const retry = (error: unknown) => {
      if (this.#stopped) return
      log.warn({ err: error, resource: resource.plural }, 'watch failed; trying again')
      clearTimeout(this.#retry)
      this.#retry = setTimeout(start, RETRY_MS)
    }
    const start = () => void this.#informer.start().catch(retry)
    this.#informer.on('error', retry)
    this.#informer.on('change', (object) => this.#forgetOwnWrite(object))
    start()
  }

  get(reference: Reference): Stored<T> | undefined {
    return this.#ownWrites.get(keyOf(reference)) ?? this.#informer.get(reference.name, reference.namespace)
  }

  list(namespace?: string): readonly Stored<T>[] {
    const watched = this.#informer.list(namespace)
    const own = [...this.#ownWrites.values()].filter(({ metadata }) => !namespace || metadata.namespace === namespace)
    return own.length === 0
      ? watched
      : [...watched.filter(({ metadata }) => !this.#ownWrites.has(keyOf(metadata))), ...own]
  }

  /** Shows what this process has just written, ahead of the watch. */
  put(object: Stored<T>): void {
    if (versionOf(this.get(object.metadata)) >= versionOf(object)) return
    this.#ownWrites.set(keyOf(object.metadata), object)
    setTimeout(() => this.#forgetOwnWrite(object), OWN_WRITE_MS).unref()
  }

  #forgetOwnWrite(upTo: Stored<T>): void {
    const key = keyOf(upTo.metadata)
    if (versionOf(this.#ownWrites.get(key)) <= versionOf(upTo)) this.#ownWrites.delete(key)
  }

  /** Calls back for every addition, change and deletion, once the cache shows it. */
  onChange(listener: (object: Stored<T>) => void): void {
    // The informer announces a relist's deletions before it has stored the new list.
    this.#informer.on('change', (object) => queueMicrotask(() => listener(object)))
  }

  async stop(): Promise<void> {
    this.#stopped = true
    clearTimeout(this.#retry)
    await this.#informer.stop()
  }
}

/** Selects one object, which RBAC can then grant by name. */
export const only = ({ namespace, name }: Reference): Selection => ({
  namespace,
  fieldSelector: `metadata.name=${name}`,
})

/** A program's caches, which sync and stop together. */
export class Caches {
  readonly #kubernetes: Kubernetes
  readonly #log: Logger
  readonly #caches: Pick<Cache<KubernetesObject>, 'synced' | 'stop'>[] = []

  constructor(kubernetes: Kubernetes, log: Logger) {
    this.#kubernetes = kubernetes
    this.#log = log
  }

  get synced(): Promise<unknown> {
    return Promise.all(this.#caches.map(({ synced }) => synced))
  }

  watch<T extends KubernetesObject>(resource: Resource<T>, selection: Selection = {}): Cache<T> {
    const cache = new Cache(this.#kubernetes, resource, selection, this.#log)
    this.#caches.push(cache)
    return cache
  }

  async stop(): Promise<void> {
    await Promise.all(this.#caches.map((cache) => cache.stop()))
  }
}
