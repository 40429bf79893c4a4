import { randomUUID } from 'node:crypto'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { extension, INTAKE, keysOf, promptsIn, tasksIn } from '../support/tasks.ts'
import { visitor } from '../support/visitor.ts'
import { admin, annex, kubectl, library } from './bed.ts'

const USERS = {
  admin: {},
  clerk: { is_superuser: false, is_staff: true },
  retired: { is_superuser: true, is_active: false },
}

describe.each([
  ['0.9.74rc408', library],
  ['0.9.73', annex],
])('on ArchiveBox %s', (_, collection) => {
  let keys, client
  beforeAll(async () => {
    keys = await keysOf(collection, USERS)
    client = extension(collection.origin, keys.admin, keys.snapshot)
  })

  test("the extension's task gets the reply that it expects, and runs with its snapshot as data", async () => {
    const reply = await client.submit('run echo taken-$((1+1))')
    const { session_id, ...rest } = reply.json()
    expect([reply.status, reply.headers['access-control-allow-origin'], reply.headers['cache-control']]).toEqual([
      201,
      '*',
      'no-store',
    ])
    expect(session_id).toMatch(/^ses_[A-Za-z0-9]+$/)
    expect(rest).toEqual({
      snapshot_id: keys.snapshot,
      session_url: `${collection.origin}/admin/agent/?session=${session_id}`,
    })
    await expect
      .poll(async () => (await client.request(reply.headers.location)).json())
      .toMatchObject({
        phase: 'Succeeded',
        result: expect.stringContaining('taken-2'),
        requested_by: 'admin',
        tokens: 2200,
        cost: 0.0024,
      })
    const user = await admin(collection)
    const [prompt, other] = await promptsIn(user, session_id)
    expect([JSON.parse(/^\{.*/m.exec(prompt)[0]), other]).toMatchObject([
      { uuid: keys.snapshot, title: `Tide tables of ${collection.name}` },
      undefined,
    ])
    expect((await user.api(`/session/${session_id}`)).json().title).toBe(`Capture: Tide tables of ${collection.name}`)
    expect((await user.api('/server/key/session')).headers.location).not.toContain('ses_task')

    const logs = await kubectl.run([
      'logs',
      '--namespace=archivebox-agent',
      '--selector=app.kubernetes.io/name',
      '--tail=-1',
    ])
    expect(logs).toMatch(
      new RegExp(`"audit":"task submitted".*"user":"admin","task":"${reply.headers.location.split('/').at(-1)}"`),
    )
    expect(logs + JSON.stringify(await tasksIn(kubectl, collection.name).all())).not.toContain(keys.admin)
  })

  test("only an active superuser's key counts, and only in a header", async () => {
    const json = { snapshot_id: keys.snapshot, task: 'count 1' }
    const statusOf = async (who, path, headers) => {
      const reply = await who.request(path, { json, headers })
      expect(reply.json().error).toEqual(expect.any(String))
      return reply.status
    }
    const stranger = visitor(collection.origin)
    expect([
      await statusOf(stranger, INTAKE),
      await statusOf(stranger, `${INTAKE}?api_key=${keys.admin}`),
      await statusOf(await admin(collection), '/admin/agent/tasks/'),
      await statusOf(stranger, INTAKE, { authorization: 'Bearer wrong' }),
      await statusOf(stranger, INTAKE, { authorization: `Bearer ${keys.clerk}` }),
      await statusOf(stranger, INTAKE, { 'x-archivebox-api-key': keys.retired }),
    ]).toEqual([401, 401, 401, 401, 403, 403])
  })

  test('checking a key leaves no session behind', async () => {
    const script = 'from django.contrib.sessions.models import Session; print(Session.objects.count())'
    const sessions = () => collection.exec('archivebox', 'manage', 'shell', '-v0', '-c', script)
    const [{ admin: fresh }, before] = await Promise.all([keysOf(collection), sessions()])
    expect((await extension(collection.origin, fresh, 'no id').submit('count 1')).status).toBe(400)
    expect(await sessions()).toBe(before)
  })
})

describe('beyond the happy path', () => {
  const tasks = tasksIn(kubectl, 'library')
  let keys, client
  beforeAll(async () => {
    keys = await keysOf(library)
    client = extension(library.origin, keys.admin, keys.snapshot)
  })

  test('it takes what stock takes, on every host and both paths', async () => {
    const dashed = keys.snapshot.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-').toUpperCase()
    const cases = [
      ['admin.', '/admin/agent/tasks/', 'text/plain', { snapshot_id: `{${dashed}}`, task: ' count 1\r\n', extra: [1] }],
      ['api.', INTAKE, 'not a type', { snapshot_id: `urn:uuid:${dashed}`, task: '🌊'.repeat(8000) }],
      ['', INTAKE.slice(0, -1), 'application/x-www-form-urlencoded', { snapshot_id: keys.snapshot, task: 'count 1' }],
    ]
    for (const [host, path, type, body] of cases) {
      const at = extension(library.origin.replace('admin.', host), keys.admin)
      const reply = await at.request(path, {
        body: Buffer.from(`\ufeff${JSON.stringify(body)}`, host ? 'utf8' : 'utf16le'),
        headers: { 'content-type': type },
      })
      expect([reply.status, reply.json()]).toMatchObject([
        201,
        { snapshot_id: keys.snapshot, session_url: expect.stringContaining(library.origin) },
      ])
    }
  })

  test('each refusal has its status and an error', async () => {
    const replies = [
      await client.request(INTAKE),
      await client.request(INTAKE, { body: '{' }),
      await client.submit('a'.repeat(8001)),
      await client.submit('  '),
      await extension(library.origin, keys.admin, keys.snapshot.slice(0, 12)).submit('count 1'),
      await extension(library.origin, keys.admin, randomUUID()).submit('count 1'),
      await client.request(`${INTAKE}nothing`),
      await client.submit('a'.repeat(2 << 20)),
    ]
    expect(replies.map((reply) => [reply.status, typeof reply.json().error])).toEqual(
      [405, 400, 400, 400, 400, 404, 404, 413].map((status) => [status, 'string']),
    )
    const preflight = await visitor(library.origin).request(INTAKE, {
      method: 'OPTIONS',
      headers: { 'access-control-request-method': 'POST' },
    })
    expect([preflight.status, preflight.headers['access-control-allow-headers']]).toEqual([
      204,
      expect.stringContaining('X-ArchiveBox-API-Key'),
    ])
  })

  test('one Idempotency-Key makes one task, and DELETE cancels it', async () => {
    const once = { 'idempotency-key': randomUUID() }
    const replies = await Promise.all([1, 2, 3].map(() => client.submit('count 2000', once)))
    expect(new Set(replies.map(({ status, text, headers }) => status + text + headers.location)).size).toBe(1)
    expect((await client.submit('count 3', once)).status).toBe(422)
    const { location } = replies[0].headers
    expect((await client.request(location, { method: 'DELETE' })).status).toBe(202)
    await expect.poll(async () => (await client.request(location)).json().phase).toBe('Cancelled')
  })

  test('past the queue limit it answers 429, and while suspended 409', async () => {
    onTestFinished(async () => {
      await kubectl.run(['delete', 'agenttasks', '--all', '--namespace=library'])
      await tasks.change('agentruntime', 'library', { maxQueuedTasks: null, budget: null, suspend: false })
      await library.agentReady()
    })
    await tasks.change('agentruntime', 'library', { maxQueuedTasks: 2, budget: { perDay: { tokens: 0 } } })
    await tasks.add('count 1', 'count 1')
    await expect.poll(async () => (await client.submit('count 1')).headers['retry-after']).toBe('30')
    expect((await client.submit('count 1')).status).toBe(429)
    await tasks.change('agentruntime', 'library', { suspend: true })
    await expect.poll(async () => (await client.submit('count 1')).json().error).toContain('suspended')
    expect((await client.submit('count 1')).status).toBe(409)
  })
})
