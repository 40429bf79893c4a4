import { useRef } from 'preact/hooks'
import { QUEUE, TASK_SESSION_PREFIX } from '../../../lib/routes.ts'
import { usePolled } from '../polling.ts'
import { TaskEntry } from './task-entry.tsx'
import type { SessionTask } from './task-view.ts'

const POLL_MS = 500

/**
 * The task that the page was opened for, while it has no session to show; 'unknown' until that can be told.
 * A task that is missing twice has expired, and left its session. Once, it may just be new to this replica.
 */
export function useAwaitedTask(session: string): SessionTask | 'unknown' | undefined {
  const misses = useRef(0)
  const isOver = ({ task }: SessionTask) => (task ? task.has_session : misses.current > 1)
  const isTask = session.startsWith(TASK_SESSION_PREFIX)
  const polled = usePolled<SessionTask>(isTask ? `${QUEUE}?session=${session}` : undefined, ({ value }) => {
    if (value && !value.task) misses.current++
    return value && isOver(value) ? undefined : POLL_MS
  })
  if (!isTask || (polled?.value && isOver(polled.value))) return undefined
  return polled?.value?.task ? polled.value : 'unknown'
}

export function AwaitedTask({ task, ahead }: SessionTask) {
  if (!task) return null
  const place = ahead > 0 ? `with ${ahead.toLocaleString()} before it` : 'and is next'
  return (
    <section class="awaited">
      <h1>
        {task.finished_at
          ? 'This task ended before it had a session.'
          : task.phase === 'Pending'
            ? `This task is queued, ${place}.`
            : 'This task is starting…'}
      </h1>
      <TaskEntry task={task} alone />
      {!task.finished_at && <p>Its session opens here when it starts. It runs whether or not this page is open.</p>}
    </section>
  )
}
