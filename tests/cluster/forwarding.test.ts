import { createHash, randomBytes } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { MOUNT } from '../../lib/routes.ts'
import { visitor } from '../support/visitor.ts'
import { admin, annex, bed, library } from './bed.ts'
import { PASSWORD } from './collections.ts'

describe.each([library, annex])('$name', (collection) => {
  test("the model's words arrive on both event streams while it is still writing", async () => {
    const user = await admin(collection)
    const streams = await Promise.all(['/event', '/global/event'].map((path) => user.events(path)))
    await expect.poll(() => streams.every(({ events }) => events[0]?.data.includes('server.connected'))).toBe(true)
    const session = await user.submit('count 2000')
    await expect
      .poll(() => streams.every(({ events }) => events.some(({ data }) => data.includes('"delta":"3 "'))))
      .toBe(true)
    expect((await user.api('/session/status')).json()[session]).toEqual({ type: 'busy' })
    await user.api(`/session/${session}/abort`, { method: 'POST' })
    for (const stream of streams) stream.close()
  })
})

test('an event stream stays open through a large attachment', async () => {
  const user = await admin(library)
  const stream = await user.events('/global/event')
  await expect.poll(() => stream.events).not.toEqual([])
  const url = `data:application/pdf;base64,${Buffer.alloc(8_000_000).toString('base64')}`
  const json = { noReply: true, parts: [{ type: 'file', mime: 'application/pdf', filename: 'tides.pdf', url }] }
  expect((await user.api(`/session/${await user.newSession()}/message`, { json })).status).toBe(200)
  // OpenCode sends it twice, back to back.
  await expect.poll(() => stream.events.filter(({ data }) => data.includes(url)).length).toBe(2)
  expect(stream.closed).toBe(false)
  stream.close()
})

test("a logout closes that user's streams and terminals, and nobody else's", async () => {
  const [leaving, staying] = await Promise.all([admin(library), admin(library)])
  const [stream, terminal, other] = await Promise.all([
    leaving.events('/global/event'),
    leaving.terminal(),
    staying.events('/global/event'),
  ])
  await leaving.post('/admin/logout/', {})
  await expect.poll(() => stream.closed, { timeout: 30_000 }).toBe(true)
  expect(stream.events.at(-1).event).toBe('error')
  expect((await terminal.closed).code).toBe(1008)
  expect(other.closed).toBe(false)
  other.close()
})

test('the entry address leads to the same session for everyone', async () => {
  const user = await admin(library)
  const replies = await Promise.all([1, 2, 3].map(() => user.api('/server/a2V5/session')))
  const [latest] = (await user.api('/session?roots=true')).json()
  expect(replies.map(({ headers }) => headers.location)).toEqual(
    Array(3).fill(`${MOUNT}/server/a2V5/session/${latest.id}`),
  )
})

describe('the front door', () => {
  const on = (subdomain) => visitor(library.origin.replace('admin.', `${subdomain}.`))

  test('serves a capture on its snapshot subdomain, whole and in ranges', async () => {
    const [, id, path] = /([0-9a-f-]{32,36})(\/.*)/.exec(bed.samples.library)
    const snapshot = on(`snap-${id.slice(-12)}`)
    const whole = await snapshot.request(path)
    expect(whole.text).toContain('High water at library harbour')

    await library.exec('sh', '-c', `head -c 3000000 /dev/urandom > "$0"`, `${bed.samples.library}.bin`)
    const large = await snapshot.request(`${path}.bin`)
    expect(await library.exec('sha256sum', `${bed.samples.library}.bin`)).toContain(
      createHash('sha256').update(large.bytes).digest('hex'),
    )
    const part = await snapshot.request(`${path}.bin`, { headers: { range: 'bytes=100-199' } })
    expect([part.status, part.headers['content-range']]).toEqual([206, 'bytes 100-199/3000000'])
    expect(part.bytes).toEqual(large.bytes.subarray(100, 200))
  })

  test("keeps ArchiveBox's redirects between its hosts", async () => {
    expect((await on('web').request('/admin/core/tag/?q=1')).headers.location).toBe(
      `${library.origin}/admin/core/tag/?q=1`,
    )
  })

  test('carries an upload to its last byte', async () => {
    const user = visitor(library.origin)
    await user.request('/admin/login/')
    const form = new FormData()
    form.set('padding', new Blob([randomBytes(20 << 20)]), 'padding.bin')
    const token = [...user.cookies].find(([name]) => name.includes('csrftoken'))[1]
    for (const [name, value] of Object.entries({ csrfmiddlewaretoken: token, username: 'admin', password: PASSWORD }))
      form.set(name, value)
    const encoded = new Response(form)
    const headers = { 'content-type': encoded.headers.get('content-type') }
    expect(
      (await user.request('/admin/login/', { headers, body: Buffer.from(await encoded.arrayBuffer()) })).status,
    ).toBe(302)
    expect((await user.api('/session')).status).toBe(200)
  })

  test('is shut for a runtime that has not asked for it', async () => {
    expect((await visitor(annex.origin, { port: bed.ports.gateway, tls: false }).request('/admin/login/')).status).toBe(
      404,
    )
  })
})
