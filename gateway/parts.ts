import type { Dispatcher } from 'undici'
import type { Logger } from '../lib/log.ts'
import type { Metrics } from '../lib/metrics.ts'
import type { OpenExchanges } from './access/open-exchanges.ts'
import type { Mount } from './agent/mount.ts'
import type { Directory } from './directory.ts'
import type { StaticFiles } from './static-files.ts'
import type { TaskStore } from './tasks/task-store.ts'

export interface GatewayOptions {
  directory: Directory
  files: StaticFiles
  tasks: TaskStore
  /** Carries requests to ArchiveBox and to supervisors. */
  network: Dispatcher
  metrics: Metrics
  log: Logger
  requestTimeoutMs: number
}

/** What both ports work with. */
export interface Parts extends GatewayOptions {
  mount: Mount
  countDecision: (answer: string) => void
  exchanges: OpenExchanges
  duration: { observe(labels: Record<'way' | 'route' | 'code', string>, seconds: number): void }
}
