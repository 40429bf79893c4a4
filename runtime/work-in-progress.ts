// The work that goes on in the pod with no request to show for it.
import { z } from 'zod'
import type { AwakeReason } from '../lib/agent-protocol.ts'
import { readProc, signal } from '../lib/processes.ts'
import { json } from '../lib/json-text.ts'
import { descendants } from './descendants.ts'
import type { Reply } from './poll.ts'

const SHELL = /^(ba|da|z|fi)?sh$/

const sessions = json(z.array(z.object({ directory: z.string() })))
const statuses = json(z.record(z.string(), z.unknown()))

function onTerminals(run: string): { pid: number; isPrompt: boolean }[] {
  return descendants(run).flatMap((pid) => {
    const [, name = '', session, terminal] = /^\d+ \((.*)\) \S \d+ \d+ (\d+) (\d+)/s.exec(readProc(pid, 'stat')) ?? []
    return Number(terminal) ? [{ pid, isPrompt: Number(session) === pid && SHELL.test(name) }] : []
  })
}

/** A page shows a terminal whose shell has ended as closed. One that is cut off, it dials again, which would wake the agent. */
export function closeTerminals(run: string): boolean {
  const shells = onTerminals(run)
  for (const { pid } of shells) signal(pid, 'SIGHUP')
  return shells.length > 0
}

/** An OpenCode that does not say counts as busy. `since` is when it started. */
export async function workInProgress(
  run: string,
  since: number,
  ask: (path: string) => Promise<Reply | undefined>,
): Promise<AwakeReason[]> {
  // Each folder that a session works in has a status list of its own.
  const touched = sessions.safeParse((await ask(`/experimental/session?start=${since}&limit=200`))?.body).data
  const queries = new Set([
    '',
    ...(touched ?? []).map(({ directory }) => `?directory=${encodeURIComponent(directory)}`),
  ])
  let isBusy = false
  for (const query of queries) {
    const busy = statuses.safeParse((await ask(`/session/status${query}`))?.body).data
    isBusy ||= !busy || Object.keys(busy).length > 0
  }
  const hasCommand = onTerminals(run).some(({ isPrompt }) => !isPrompt)
  return [...(isBusy ? (['Session'] as const) : []), ...(hasCommand ? (['Command'] as const) : [])]
}
