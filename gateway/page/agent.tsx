import { useRef, useState } from 'preact/hooks'
import { LOGIN_PAGE, PAGE_STATUS } from '../../lib/routes.ts'
import { BrowserPanel } from './browsers/panel.tsx'
import { Frame, sessionInAddress } from './frame.tsx'
import { usePolled, type Polled } from './polling.ts'
import { ProviderHint } from './provider-hint.tsx'
import type { PageStatus } from './status.ts'
import { AwaitedTask, useAwaitedTask } from './tasks/awaited-task.tsx'

const POLL_MS = { Starting: 250, Waiting: 1000, Suspended: 3000, Running: 3000, Sleeping: 1000 }

export function Agent() {
  const status = usePolled<PageStatus>(PAGE_STATUS, ({ value }) => (value ? POLL_MS[value.state] : POLL_MS.Running))
  // The frame's first request wakes an agent that sleeps.
  const running = status?.value?.state === 'Running' || status?.value?.state === 'Sleeping'
  const [session] = useState(sessionInAddress)
  const awaited = useAwaitedTask(session)
  // Once shown, the frame stays through any trouble: it may hold a half-written prompt.
  const dataDir = useRef<string | undefined>(undefined)
  if (running && !awaited) dataDir.current ??= status.value?.dataDir
  const version = useRef<string | undefined>(undefined)
  version.current = status?.value?.version ?? version.current
  return (
    <div class="columns">
      <main id="agent" tabIndex={-1}>
        <div role="status" class={(dataDir.current ?? awaited) ? 'notice' : 'notice alone'}>
          {status && !running && <State status={status} />}
        </div>
        {status?.value?.state === 'Running' && <ProviderHint />}
        {typeof awaited === 'object' && <AwaitedTask {...awaited} />}
        {dataDir.current && <Frame dataDir={dataDir.current} running={running} />}
      </main>
      <BrowserPanel version={version.current} />
    </div>
  )
}

function State({ status: { value, problem } }: { status: Polled<PageStatus> }) {
  if (problem === 'signed out') {
    const next = encodeURIComponent(location.pathname + location.search)
    return (
      <p>
        <strong>You are logged out.</strong> <a href={`${LOGIN_PAGE}?next=${next}`}>Log in again</a>
      </p>
    )
  }
  const [headline, detail] = describe(value, problem)
  return (
    <p data-busy={value?.state === 'Starting'}>
      <strong>{headline}</strong> <span>{detail}</span>
    </p>
  )
}

function describe(status: PageStatus | undefined, problem: Polled<unknown>['problem']): [string, string] {
  if (problem === 'refused')
    return ['The agent is no longer open to you.', 'It was switched off, or you are no longer a superuser.']
  if (!status) return ['The server is not answering.', 'This page will reconnect by itself.']
  if (status.state === 'Starting') return ['Starting the agent…', 'This takes a few seconds.']
  if (status.state === 'Suspended')
    return ['The agent is suspended.', 'A cluster administrator can resume it. Your sessions are kept.']
  return [`The agent cannot start (${status.reason}).`, status.message]
}
