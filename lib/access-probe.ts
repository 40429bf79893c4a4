// ArchiveBox has no "who am I" route, but HEAD on its own agent page runs its whole access check and starts nothing.
import type { Dispatcher } from 'undici'
import { AGENT_PAGE, LOGIN_PAGE } from './routes.ts'

const DEADLINE_MS = 5000

export type Verdict =
  | { answer: 'granted'; cookies: string[] }
  | { answer: 'disabled' | 'anonymous' | 'forbidden' }
  /** The admin is served from another origin. */
  | { answer: 'elsewhere'; origin: string }
  | { answer: 'unknown'; detail: string }

export interface Probe {
  /** ArchiveBox's address inside the cluster. */
  origin: string
  /** The public Host and scheme that ArchiveBox should see. */
  host: string
  scheme: string
  credentials?: Record<string, string>
}

export async function probeAccess(
  dispatcher: Dispatcher,
  { origin, host, scheme, credentials }: Probe,
): Promise<Verdict> {
  try {
    const { statusCode, headers, body } = await dispatcher.request({
      origin,
      path: AGENT_PAGE,
      method: 'HEAD',
      headers: { ...credentials, host, 'x-forwarded-proto': scheme },
      signal: AbortSignal.timeout(DEADLINE_MS),
    })
    await body.dump()
    return verdictOf(statusCode, headers)
  } catch (error) {
    return { answer: 'unknown', detail: (error as NodeJS.ErrnoException).message || 'no connection' }
  }
}

function verdictOf(status: number, headers: Dispatcher.ResponseData['headers']): Verdict {
  // ArchiveBox marks every reply under /admin/ so. A server that says 200 to everything must not let everyone in.
  if (status === 200 && headers['content-security-policy'] === "frame-ancestors 'none'") {
    return { answer: 'granted', cookies: [headers['set-cookie'] ?? []].flat() }
  }
  if (status === 404) return { answer: 'disabled' }
  if (status === 403) return { answer: 'forbidden' }
  if (status === 302 && typeof headers.location === 'string') {
    if (headers.location.startsWith(LOGIN_PAGE)) return { answer: 'anonymous' }
    const target = URL.parse(headers.location)
    if (target?.pathname === AGENT_PAGE) return { answer: 'elsewhere', origin: target.origin }
  }
  return { answer: 'unknown', detail: `status ${status}` }
}
