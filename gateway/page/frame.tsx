import { useEffect, useRef, useState } from 'preact/hooks'
import { MOUNT, SESSION_ID } from '../../lib/routes.ts'
import { OLD_SERVERS_KEY, SERVERS_KEY, withProject } from './known-projects.ts'
import { recall, remember } from './storage.ts'

const RETRY_MS = 2000

export const sessionInAddress = (): string => new URLSearchParams(location.search).get('session')?.trim() ?? ''

/** Without a session in it, the gateway redirects this address to the collection's default session. */
function entryUrl(): string {
  const server = btoa(location.origin + MOUNT)
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '')
  const session = sessionInAddress()
  return `${MOUNT}/server/${server}/session${SESSION_ID.test(session) ? `/${session}` : ''}`
}

/** Keeps `?session=` on the session in view, so that the page's address can be reloaded and shared. */
function showSessionInAddress(frame: HTMLIFrameElement | null): void {
  const session = frame?.contentDocument?.location.pathname.split('/').at(-1) ?? ''
  const url = new URL(location.href)
  if (!SESSION_ID.test(session) || url.searchParams.get('session') === session) return
  url.searchParams.set('session', session)
  history.replaceState(history.state, '', url)
}

export function Frame({ dataDir, running }: { dataDir: string; running: boolean }) {
  const frame = useRef<HTMLIFrameElement>(null)
  const [source] = useState(() => {
    remember(SERVERS_KEY, withProject(recall(SERVERS_KEY) ?? recall(OLD_SERVERS_KEY), dataDir))
    return entryUrl()
  })
  useEffect(() => {
    const timer = setInterval(() => showSessionInAddress(frame.current), 250)
    return () => clearInterval(timer)
  }, [])
  useEffect(() => {
    if (!running) return undefined
    // The gateway's errors are plain text, and a frame that got one has no script to try again.
    const timer = setInterval(() => {
      const shown = frame.current?.contentDocument
      if (shown?.contentType === 'text/plain') shown.location.replace(entryUrl())
    }, RETRY_MS)
    return () => clearInterval(timer)
  }, [running])
  return <iframe ref={frame} title="OpenCode" src={source} allow="clipboard-read; clipboard-write" />
}
