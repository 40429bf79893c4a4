import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { TASKS_API } from '../../lib/routes.ts'
import { fakeServer, HOST, startFakeSite } from '../../tests/support/fake-site.ts'
import { begin, send } from '../../tests/support/http.ts'
import { ANSWER_LIFETIME_MS } from '../access/answers.ts'

const headers = { host: HOST, authorization: 'Bearer the-key' }
const json = { snapshot_id: 'a'.repeat(32), task: 'Tag it.' }

/** Its ArchiveBox takes any key, and has no snapshot. */
async function startSite(changes) {
  const site = await startFakeSite(changes)
  site.archivebox.handler = ({ method }, response) =>
    response.writeHead(method === 'POST' ? 400 : 404).end('{"error": "Provide a snapshot."}')
  return site
}

test('a key that is revoked while its body is on the way is refused', async () => {
  const { port, archivebox } = await startSite()
  const { outgoing, response } = begin(port, TASKS_API, { method: 'POST', headers })
  outgoing.flushHeaders()
  await expect.poll(() => archivebox.requests).toHaveLength(1)
  archivebox.handler = (_, response) => response.writeHead(403).end()
  await setTimeout(ANSWER_LIFETIME_MS)
  outgoing.end(JSON.stringify(json))
  expect([(await response).statusCode, archivebox.requests[1].url]).toEqual([403, `${TASKS_API}/`])
})

test.each([
  ['answers', (response) => response.end('{"snapshot": null, "keyOwner": "admin"}'), 0],
  ["does not know the key's owner", (response) => response.end('{"snapshot": null}'), 1],
  ['fails', (response) => response.writeHead(500).end(), 1],
  ['hangs', () => {}, 1],
])("ArchiveBox's API is asked about the snapshot only if the bridge cannot say: it %s", async (_, answer, asked) => {
  const bridge = await fakeServer((_, response) => answer(response))
  const { port, archivebox } = await startSite({ bridge: { origin: bridge.origin, authorization: 'Bearer ours' } })
  expect((await send(port, TASKS_API, { headers, json })).status).toBe(404)
  expect(archivebox.requests.filter(({ method }) => method === 'GET')).toHaveLength(asked)
  expect(bridge.requests.map(({ url, rawHeaders }) => (url + rawHeaders).includes('the-key'))).toEqual([false])
})
