import { useEffect, useState } from 'preact/hooks'
import type { PreviewLine } from '../../../lib/browser-protocol.ts'
import { BROWSER_ROUTES } from '../../../lib/routes.ts'

const RETRY_MS = 1000
/** Frames this much later than the promptest are a backlog in some buffer on the way, which a new stream leaves behind. */
const MAX_LAG_MS = 2000

export interface Picture {
  url?: string
  /** A JPEG in base64. */
  data?: string
  problem?: string
}

async function* linesOf(body: ReadableStream<BufferSource>): AsyncGenerator<PreviewLine> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader()
  let rest = ''
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split('\n')
    rest = lines.pop() ?? ''
    for (const line of lines) yield JSON.parse(line) as PreviewLine
  }
}

async function follow(query: string, signal: AbortSignal, show: (change: Picture) => void): Promise<void> {
  const response = await fetch(`${BROWSER_ROUTES}/stream?${query}`, { signal, redirect: 'error' })
  if (!response.ok || !response.body) throw new Error('The tab is not available.')
  let leastAge = Infinity
  for await (const line of linesOf(response.body)) {
    if (line.type === 'navigation') show({ url: line.url, problem: undefined })
    else if (line.type === 'unavailable') show({ data: undefined, problem: line.message })
    else if (line.type === 'frame') {
      show({ data: line.data })
      const age = Date.now() - line.captured_at
      leastAge = Math.min(leastAge, age)
      if (age - leastAge > MAX_LAG_MS) return
    }
  }
}

/** The newest picture of a tab. The stream is open only while this page is visible. */
export function usePicture(query: string): Picture {
  const [picture, setPicture] = useState<Picture>({})
  useEffect(() => {
    const show = (change: Picture) => setPicture((before) => ({ ...before, ...change }))
    let current: AbortController | undefined
    let retry: ReturnType<typeof setTimeout> | undefined
    const stop = () => {
      clearTimeout(retry)
      current?.abort()
    }
    const start = () => {
      stop()
      if (document.hidden) return
      const { signal } = (current = new AbortController())
      void follow(query, signal, show)
        .catch(
          () => signal.aborted || show({ data: undefined, problem: 'The preview is not available. Trying again…' }),
        )
        .then(() => signal.aborted || (retry = setTimeout(start, RETRY_MS)))
    }
    start()
    document.addEventListener('visibilitychange', start)
    return () => {
      document.removeEventListener('visibilitychange', start)
      stop()
    }
  }, [query])
  return picture
}
