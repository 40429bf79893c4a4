import { expect, onTestFinished, test } from 'vitest'
import { OPENCODE_VERSION } from '../../build/opencode-binary.ts'
import { admin, annex, conditionOf, inAgent, kubectl, library, read } from './bed.ts'

const ready = () => conditionOf(library, 'Ready')

test('the image has the pinned OpenCode and its tools, and the pod has no way into the cluster', async () => {
  expect(await inAgent(library, 'opencode --version')).toBe(OPENCODE_VERSION)
  expect((await inAgent(library, 'command -v rg git jq file')).split('\n')).toHaveLength(4)
  expect(
    await inAgent(library, 'id -u; ls /var/run/secrets 2>/dev/null; env | grep -c LIBRARY_; touch /app/x 2>&1; true'),
  ).toMatch(/^911\n0\n.*Read-only file system$/)
})

test("one collection's session and password open nothing of the other", async () => {
  const intruder = await admin(annex)
  for (const [name, value] of (await admin(library)).cookies) {
    for (const own of intruder.cookies.keys())
      if (own.slice(0, 18) === name.slice(0, 18)) intruder.cookies.set(own, value)
  }
  expect((await intruder.api('/session')).status).toBe(302)

  const statusAt = async (namespace) => {
    const { podIP } = (await read(namespace, 'pod', `${namespace}-agent`)).status
    const password =
      "$(tr '\\0' '\\n' < /proc/$(pgrep -xo opencode)/environ | sed -n 's/^OPENCODE_SERVER_PASSWORD=//p')"
    return inAgent(
      library,
      `curl -s -o /dev/null -w '%{http_code}' -u "opencode:${password}" http://${podIP}:4096/session`,
    )
  }
  expect([await statusAt('library'), await statusAt('annex')]).toEqual(['200', '401'])
})

test('when OpenCode is killed, streams and the next request go on with its successor', async () => {
  const user = await admin(library)
  const session = await user.newSession()
  const stream = await user.events('/global/event')
  await expect.poll(() => stream.events.length).toBeGreaterThan(0)
  await inAgent(library, 'pkill -9 -x opencode')
  await expect.poll(() => stream.events.filter(({ data }) => data.includes('server.connected'))).toHaveLength(2)
  stream.close()
  expect((await user.api(`/session/${session}`)).status).toBe(200)
})

test('a provider key from a Secret reaches OpenCode, and its absence is named', async () => {
  onTestFinished(async () => {
    await kubectl.run(['delete', 'secret', 'keys', '--namespace=library', '--ignore-not-found'])
    await library.addAgent(library.spec)
    await library.agentReady()
  }, 120_000)
  await library.addAgent({
    ...library.spec,
    env: [{ name: 'OPENAI_API_KEY', valueFrom: { secretKeyRef: { name: 'keys', key: 'openai' } } }],
  })
  await expect
    .poll(ready)
    .toMatchObject({ reason: 'EnvSourceMissing', message: expect.stringContaining('"keys" not found') })
  const user = await admin(library)
  expect((await user.api('/session')).status).toBe(503)
  expect((await user.request('/admin/core/snapshot/')).status).toBe(200)

  await kubectl.run(['create', 'secret', 'generic', 'keys', '--namespace=library', '--from-literal=openai=sk-test'])
  await library.agentReady()
  expect((await user.api('/provider')).json().connected).toContain('openai')
})
