import type { Logger } from '../lib/log.ts'
import { poll } from './poll.ts'

/**
 * Aborts once ArchiveBox has not answered for `patienceMs`. The agent then leaves, so that it does not keep a
 * ReadWriteOnce volume on this node while the controller is down and ArchiveBox waits for it on another.
 */
export function whenArchiveBoxIsGone(origin: string, patienceMs: number, log: Logger): AbortSignal {
  const gone = new AbortController()
  const deadline = setTimeout(() => {
    log.error(`ArchiveBox at ${origin} has not answered for ${patienceMs / 1000} s; leaving`)
    gone.abort()
  }, patienceMs)
  const interval = patienceMs / 12
  // Any reply will do: a failing ArchiveBox is still there.
  setInterval(() => void poll(`${origin}/health/`, interval).then((reply) => reply && deadline.refresh()), interval)
  return gone.signal
}
