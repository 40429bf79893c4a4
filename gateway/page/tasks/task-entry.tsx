import { useState } from 'preact/hooks'
import { AGENT_PAGE, QUEUE } from '../../../lib/routes.ts'
import { change } from '../change.ts'
import type { TaskView } from './task-view.ts'

const PHASE_WORDS = {
  Pending: 'Queued',
  Running: 'Running',
  NeedsInput: 'Needs input',
  Succeeded: 'Done',
  Failed: 'Failed',
  Cancelled: 'Cancelled',
}

export const spending = ({ tokens, cost }: { tokens: number; cost: number }): string =>
  `${tokens.toLocaleString()} tokens${cost > 0 ? `, $${cost.toFixed(cost < 0.1 ? 4 : 2)}` : ''}`

const addressOf = ({ session_id }: TaskView): string => `${AGENT_PAGE}?session=${encodeURIComponent(session_id)}`

/** `alone` is for a task that fills the page: it needs no link, and its retry takes its place. */
export function TaskEntry({ task, alone }: { task: TaskView; alone?: boolean }) {
  const [busy, setBusy] = useState(false)
  const [note, setNote] = useState<string>()
  const action = task.finished_at ? 'retry' : 'cancel'
  const act = () => {
    setBusy(true)
    void change<TaskView>(`${QUEUE}/${encodeURIComponent(task.id)}/${action}`)
      .then((result) => {
        if (action === 'retry' && alone) location.assign(addressOf(result))
        return action === 'retry' ? 'It has been queued again, as a new task.' : undefined
      })
      .catch((error: unknown) => (error as Error).message)
      .then(setNote)
      .finally(() => setBusy(false))
  }
  const isPlain = ['Queued', 'Working', 'Completed', 'Cancelled'].includes(task.reason)
  return (
    <article class="task" aria-label={task.task}>
      <span class="phase" data-phase={task.phase} data-busy={task.phase === 'Running'}>
        {PHASE_WORDS[task.phase]}
      </span>
      {alone ? (
        <bdi class="prompt">{task.task}</bdi>
      ) : (
        <a class="prompt" dir="auto" href={addressOf(task)}>
          {task.task}
        </a>
      )}
      <button class="action" onClick={act} disabled={busy || (action === 'cancel' && task.cancel_requested)}>
        {action === 'retry' ? 'Retry' : 'Cancel'}
      </button>
      {task.snapshot_title && (
        <small>
          About <bdi>{task.snapshot_title}</bdi>
        </small>
      )}
      {!isPlain && <p>{task.message}</p>}
      {task.result && <blockquote dir="auto">{task.result}</blockquote>}
      <small>
        {[task.requested_by, new Date(task.created_at).toLocaleString(), task.tokens > 0 && spending(task)]
          .filter(Boolean)
          .join(' · ')}
      </small>
      {note && <p role="status">{note}</p>}
    </article>
  )
}
