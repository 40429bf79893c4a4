import { begin } from './http.ts'

/** Each line gets the time of its arrival, in a property that comparisons do not see. */
export async function watchPreview(port, user, query) {
  const { outgoing, response } = begin(port, `/admin/agent/browser/stream?${query}`, {
    headers: user.headers(),
  })
  outgoing.end()
  const incoming = await response
  const viewer = {
    incoming,
    lines: [],
    leave: () => outgoing.destroy(),
    frames: () => viewer.lines.filter(({ type }) => type === 'frame'),
  }
  let rest = ''
  incoming.on('error', () => {}).setEncoding('utf8')
  incoming.on('data', (text) => {
    const lines = (rest + text).split('\n')
    rest = lines.pop()
    if (incoming.statusCode === 200)
      viewer.lines.push(
        ...lines.map((line) =>
          Object.defineProperty(JSON.parse(line), 'arrived', { value: performance.timeOrigin + performance.now() }),
        ),
      )
  })
  return viewer
}
