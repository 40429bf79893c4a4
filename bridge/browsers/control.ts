// A person's clicks and keys, for one tab. They may be a password, so nothing of them is logged or kept.
import type { WebSocket } from 'ws'
import * as z from 'zod/mini'
import type { Input } from '../../lib/browser-protocol.ts'
import { CLOSE } from '../../lib/websockets.ts'
import { parsePublished } from '../published-file.ts'
import type { AttachedTab } from './attached-tab.ts'

const fraction = z.number().check(z.minimum(0), z.maximum(1))
const position = { x: fraction, y: fraction }
const input = z.union([
  z.object({
    type: z.enum(['mousePressed', 'mouseReleased', 'mouseMoved']),
    ...position,
    buttons: z.int(),
    clickCount: z.int(),
    modifiers: z.int(),
  }),
  z.object({ type: z.literal('mouseWheel'), ...position, deltaX: z.number(), deltaY: z.number() }),
  z.object({
    type: z.enum(['keyDown', 'keyUp']),
    key: z.string(),
    code: z.string(),
    keyCode: z.int(),
    text: z.string(),
    modifiers: z.int(),
  }),
  z.object({ type: z.literal('text'), text: z.string() }),
]) satisfies z.ZodMiniType<Input>

async function perform(event: Input, tab: AttachedTab): Promise<unknown> {
  if (event.type === 'text') return tab.call('Input.insertText', { text: event.text })
  if ('key' in event) {
    const { keyCode, ...key } = event
    return tab.call('Input.dispatchKeyEvent', { ...key, windowsVirtualKeyCode: keyCode })
  }
  const { width, height } = await tab.fitWindow()
  const isHeld = event.type !== 'mouseWheel' && (event.type !== 'mouseMoved' || event.buttons > 0)
  return tab.call('Input.dispatchMouseEvent', {
    ...event,
    x: event.x * width,
    y: event.y * height,
    button: isHeld ? 'left' : 'none',
  })
}

/** Takes the inputs in order. The socket is not read while one is under way. */
export function control(socket: WebSocket, tab: AttachedTab): void {
  let last: Promise<unknown> = Promise.resolve()
  socket.on('message', (data: Buffer) => {
    const event = input.safeParse(parsePublished(data)).data
    if (!event) return socket.close(CLOSE.policy, 'That is not an input.')
    socket.pause()
    // One that falls into a navigation is lost, as it would be in any browser.
    const turn = (last = last.then(() => perform(event, tab)).catch(() => undefined))
    void turn.then(() => turn === last && socket.resume())
  })
  socket.once('close', () => void last.then(() => tab.cdp.socket.close()))
  tab.cdp.socket.once('close', () => socket.close(CLOSE.failure))
}
