import { useEffect, useState } from 'preact/hooks'
import { BACKGROUND_HEADER } from '../../lib/routes.ts'

export type Polled<T> =
  { value: T; problem?: undefined } | { value?: undefined; problem: 'signed out' | 'refused' | 'unreachable' }

async function read<T>(url: string, signal: AbortSignal): Promise<Polled<T>> {
  try {
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { [BACKGROUND_HEADER]: 'true' },
      signal: AbortSignal.any([signal, AbortSignal.timeout(15_000)]),
    })
    if (response.type === 'opaqueredirect') return { problem: 'signed out' }
    if (response.status === 403 || response.status === 404) return { problem: 'refused' }
    return response.ok ? { value: (await response.json()) as T } : { problem: 'unreachable' }
  } catch {
    return { problem: 'unreachable' }
  }
}

/**
 * Reads JSON again and again while the tab is visible. `pace` gives the milliseconds until the next read,
 * or undefined to stop. The result is undefined until the first answer.
 */
export function usePolled<T>(
  url: string | undefined,
  pace: (latest: Polled<T>) => number | undefined,
): Polled<T> | undefined {
  const [latest, setLatest] = useState<Polled<T>>()
  useEffect(() => {
    if (!url) return undefined
    const over = new AbortController()
    const { signal } = over
    const step = async () => {
      const result = await read<T>(url, signal)
      if (signal.aborted) return
      setLatest(result)
      const delay = pace(result)
      if (delay !== undefined) setTimeout(whenVisible, delay)
    }
    const whenVisible = () => {
      if (document.hidden) document.addEventListener('visibilitychange', whenVisible, { once: true, signal })
      else void step()
    }
    void step()
    return () => over.abort()
  }, [url])
  return latest
}
