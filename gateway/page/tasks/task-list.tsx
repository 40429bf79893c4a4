import { useState } from 'preact/hooks'
import { QUEUE } from '../../../lib/routes.ts'
import { usePolled } from '../polling.ts'
import { spending, TaskEntry } from './task-entry.tsx'
import type { TaskList } from './task-view.ts'
import './tasks.css'

function summary({ NeedsInput, Running, Pending }: TaskList['counts']): string {
  const parts = [
    NeedsInput && `${NeedsInput} waiting for you`,
    Running && `${Running} running`,
    Pending && `${Pending.toLocaleString()} queued`,
  ].filter(Boolean)
  return parts.length > 0 ? `Tasks: ${parts.join(' · ')}` : 'Tasks'
}

export function Tasks() {
  const [open, setOpen] = useState(false)
  const list = usePolled<TaskList>(open ? `${QUEUE}?open` : QUEUE, () => (open ? 1000 : 4000))
  const { counts = {}, tasks = [], today } = list?.value ?? {}
  const unlisted = Object.values(counts).reduce((sum, count) => sum + count, 0) - tasks.length
  return (
    <>
      <button
        class="pill"
        popovertarget="tasks"
        data-busy={Boolean(counts.Running)}
        data-attention={Boolean(counts.NeedsInput)}
      >
        {summary(counts)}
      </button>
      <section id="tasks" popover="auto" aria-label="Tasks" onToggle={({ newState }) => setOpen(newState === 'open')}>
        {list?.problem && <p>The tasks cannot be listed right now.</p>}
        {list?.value && tasks.length === 0 && (
          <p>No tasks yet. They come from ArchiveBox's browser extension, from schedules, and from kubectl.</p>
        )}
        {open && tasks.map((task) => <TaskEntry key={task.id} task={task} />)}
        {today && tasks.length > 0 && (
          <small>
            Today (UTC): {spending(today)}.{unlisted > 0 && ` ${unlisted.toLocaleString()} more tasks are not shown.`}
          </small>
        )}
      </section>
    </>
  )
}
