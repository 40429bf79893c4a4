import { useEffect, useRef, useState } from 'preact/hooks'
import type { Input } from '../../../lib/browser-protocol.ts'
import { BROWSER_ROUTES } from '../../../lib/routes.ts'

/** In characters, and far below the limit on a message. */
const PASTE_PIECE = 50_000
const MOVE_EVERY_MS = 50
const LINE_PIXELS = 40

/** The server's Chrome runs on Linux, where Ctrl does what Command does on a Mac. */
const modifiersOf = (event: MouseEvent | KeyboardEvent): number =>
  Number(event.altKey) + 2 * Number(event.ctrlKey || event.metaKey) + 8 * Number(event.shiftKey)

function positionOf({ currentTarget, clientX, clientY }: MouseEvent): { x: number; y: number } {
  const { left, top, width, height } = (currentTarget as Element).getBoundingClientRect()
  const within = (fraction: number) => Math.min(1, Math.max(0, fraction))
  return { x: within((clientX - left) / width), y: within((clientY - top) / height) }
}

/** Undefined for what has to happen here first: a paste, an accent or an input method. */
function keyInput(event: KeyboardEvent): Input | undefined {
  const { key, code } = event
  // Windows reports AltGr as Ctrl and Alt.
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph')
  const isPaste = (isShortcut && key.toLowerCase() === 'v') || (event.shiftKey && key === 'Insert')
  if (isPaste || event.isComposing || ['Dead', 'Process', 'Unidentified'].includes(key)) return undefined
  const text = key === 'Enter' ? '\r' : !isShortcut && /^.$/u.test(key) ? key : ''
  const type = event.type === 'keydown' ? 'keyDown' : 'keyUp'
  // Chrome takes no key for editing without its old code. With Ctrl or Alt it would type no text.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return { type, key, code, keyCode: event.keyCode, text, modifiers: modifiersOf(event) & (text ? 8 : 15) }
}

/** Lies unseen over the picture. It is a text area so that pasting, input methods and touch keyboards work. */
export function Takeover({ query, onEnd }: { query: string; onEnd: (problem?: string) => void }) {
  const area = useRef<HTMLTextAreaElement>(null)
  const lastMove = useRef(0)
  const [socket, setSocket] = useState<WebSocket>()
  useEffect(() => {
    const opening = new WebSocket(`${location.origin.replace('http', 'ws')}${BROWSER_ROUTES}/control?${query}`)
    opening.onopen = () => setSocket(opening)
    opening.onclose = () => onEnd('Control of the tab was lost.')
    return () => {
      opening.onclose = null
      opening.close()
    }
  }, [query])
  useEffect(() => area.current?.focus({ preventScroll: true }), [socket])
  if (!socket) return null

  const send = (input: Input) => socket.send(JSON.stringify(input))
  const mouse = (type: 'mousePressed' | 'mouseReleased' | 'mouseMoved') => (event: MouseEvent) => {
    if (event.button !== 0) return
    send({
      type,
      ...positionOf(event),
      buttons: event.buttons & 1,
      clickCount: event.detail,
      modifiers: modifiersOf(event),
    })
  }
  const move = (event: MouseEvent) => {
    if (event.timeStamp - lastMove.current < MOVE_EVERY_MS) return
    lastMove.current = event.timeStamp
    mouse('mouseMoved')(event)
  }
  const wheel = (event: WheelEvent) => {
    event.preventDefault()
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS
    send({ type: 'mouseWheel', ...positionOf(event), deltaX: event.deltaX * scale, deltaY: event.deltaY * scale })
  }
  const key = (event: KeyboardEvent) => {
    if (event.key === 'Escape' && event.shiftKey) return onEnd()
    const input = keyInput(event)
    if (!input) return
    event.preventDefault()
    send(input)
  }
  const flush = (event: Event) => {
    if (!area.current || (event as InputEvent).isComposing) return
    for (const [text] of area.current.value.matchAll(new RegExp(`.{1,${PASTE_PIECE}}`, 'gsu')))
      send({ type: 'text', text })
    area.current.value = ''
  }
  return (
    <textarea
      ref={area}
      aria-label="The tab. Shift+Escape gives control back."
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      onMouseDown={mouse('mousePressed')}
      onMouseUp={mouse('mouseReleased')}
      onMouseMove={move}
      onWheel={wheel}
      onKeyDown={key}
      onKeyUp={key}
      onInput={flush}
      onCompositionEnd={flush}
    />
  )
}
