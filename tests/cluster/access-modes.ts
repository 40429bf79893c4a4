// The stock plugin is the oracle: each caller asks it and the gateway the same, and both must answer alike.
import { beforeAll, describe, expect, test, vi } from 'vitest'
import { AGENT_PAGE, MOUNT } from '../../lib/routes.ts'
import { visitor } from '../support/visitor.ts'
import { bed, conditionOf, kubectl, ownCollection, read } from './bed.ts'
import { PASSWORD } from './collections.ts'

/** None of these makes the stock plugin start its own OpenCode. */
const QUESTIONS = [
  (caller) => caller.request(AGENT_PAGE),
  (caller) => caller.request('/admin/agent?a=b%20c'),
  (caller) => caller.api('/session', { json: {}, headers: { origin: 'http://other.test' } }),
  (caller) => caller.api('/session', { json: {}, headers: { origin: '' } }),
]
const answersTo = (caller) =>
  Promise.all([
    ...QUESTIONS.map((ask) => ask(caller).then(({ status, headers }) => `${status} ${headers.location ?? ''}`.trim())),
    ...['http://other.test', ''].map((origin) =>
      caller.socket('/pty/1/connect', { origin }).then(({ refused }) => String(refused)),
    ),
  ])

/** ArchiveBox has just been replaced, so the agent's pod may be too while this runs. */
function expectWorkingAgent(caller) {
  const useTerminal = async () => {
    expect((await caller.api('/session')).status).toBe(200)
    const { socket, messages } = await caller.terminal()
    socket.send('echo $((6 * 7)) $ARCHIVEBOX_ADMIN_URL\r')
    await vi.waitFor(() => expect(messages.join('')).toContain(`42 ${caller.headers().origin}/admin`), 10_000)
    socket.close()
  }
  return vi.waitFor(useTerminal, { timeout: 90_000, interval: 500 })
}

const ENABLED = { admin: 200, staff: 403, inactive: 302, anonymous: 302, forged: 302 }
const everyone = (status) => Object.fromEntries(Object.keys(ENABLED).map((who) => [who, status]))

/** Declares a test for each security mode of each release. One collection is upgraded through them, oldest first. */
export function testAccessModes(...releases) {
  const archivebox = ownCollection(releases[0])
  const { name, origin } = archivebox
  const jars = { anonymous: new Map(), forged: new Map() }
  const as = (who, at = origin) => visitor(at, { cookies: new Map(jars[who]) })
  const reason = async () => (await conditionOf(archivebox, 'Ready')).reason

  beforeAll(async () => {
    await archivebox.start()
    await archivebox.addAgent({ frontDoor: true })
  })

  /** For each release, since the upgrade ends all sessions. */
  async function logEveryoneIn() {
    const users = { admin: { is_superuser: true }, staff: { is_superuser: false }, inactive: { is_superuser: true } }
    await archivebox.addUsers(PASSWORD, users)
    for (const who in users) jars[who] = (await archivebox.direct().logIn(PASSWORD, who)).cookies
    for (const cookie of jars.admin.keys()) jars.forged.set(cookie, 'x'.repeat(32))
    await archivebox.addUsers(PASSWORD, { inactive: { is_superuser: true, is_active: false } })
  }

  async function expectLikeStock(at, pageStatuses) {
    for (const [who, status] of Object.entries(pageStatuses)) {
      const caller = as(who, at)
      // The gateway may hold the last mode's answer for five seconds, and the Service may lag behind the pod.
      await expect
        .poll(async () => (await archivebox.direct(caller, at).request(AGENT_PAGE)).status, { message: who })
        .toBe(status)
      await expect
        .poll(() => answersTo(caller), { message: who })
        .toEqual(await answersTo(archivebox.direct(caller, at)))
      if (status === 200) continue
      await expect.poll(async () => (await caller.api('/session')).status, { message: who }).toBe(status)
      await expect.poll(async () => (await caller.socket('/pty/1/connect')).refused, { message: who }).toBe(403)
    }
  }

  describe.each(releases)('ArchiveBox %s', (release) => {
    const deploy = (env) => archivebox.deploy({ release, env })

    beforeAll(async () => {
      await deploy({})
      await logEveryoneIn()
    })

    test('on one domain', async () => {
      await expectLikeStock(origin, ENABLED)
      await expectWorkingAgent(as('admin'))
    })

    test('with subdomains', async () => {
      await deploy({ SERVER_SECURITY_MODE: 'safe-subdomains-fullreplay' })
      const on = (subdomain) => origin.replace('//', `//${subdomain}.`)
      await expectLikeStock(on('admin'), ENABLED)
      for (const other of [origin, on('api'), on('web')]) await expectLikeStock(other, { admin: 302 })
      expect((await as('admin', on('snap-0123456789ab')).request(`${MOUNT}/session`)).headers.location).toBe(
        `${on('admin')}${MOUNT}/session`,
      )
      await expectWorkingAgent(as('admin', on('admin')))
    })

    test('with no admin', async () => {
      await deploy({ SERVER_SECURITY_MODE: 'unsafe-onedomain-noadmin' })
      await expectLikeStock(origin, everyone(403))
      await expect.poll(reason).toBe('AgentDisabled')
    })

    test('with the agent disabled', async () => {
      await deploy({ OPENCODE_ENABLED: 'false' })
      await expectLikeStock(origin, everyone(404))
      await expect.poll(reason).toBe('AgentDisabled')
      expect(
        await kubectl.run(['get', 'pod', '--namespace', name, '--selector=agent.archivebox.io/agent', '--output=name']),
      ).toBe('')
    })

    test('behind TLS termination, with reverse-proxy login', async () => {
      const secure = `https://${name}.test:${bed.ports.ingress}`
      const ingress = (await read('ingress', 'pods')).items[0].status.podIP
      await archivebox.addAgent({
        frontDoor: true,
        archivebox: { reverseProxy: { trustedProxies: [ingress], userHeader: 'X-Signed-In' } },
      })
      // ArchiveBox trusts every pod, the gateway's included.
      await deploy({
        BASE_URL: secure,
        REVERSE_PROXY_USER_HEADER: 'X-Signed-In',
        REVERSE_PROXY_WHITELIST: '10.0.0.0/8',
      })
      const signedIn = (who) => visitor(secure, { cookies: new Map([['sso', who]]) })

      const user = signedIn('admin')
      await expectWorkingAgent(user)
      const page = await user.request(AGENT_PAGE)
      expect(page.headers['set-cookie']).toContainEqual(expect.stringMatching(/^archivebox_sessionid.*Secure/))
      expect((await user.request('/admin/core/snapshot/')).status).toBe(200)
      expect((await signedIn('staff').api('/session')).status).toBe(403)
      expect((await visitor(secure).api('/session')).status).toBe(302)

      const pastTheProxy = visitor(secure, { port: bed.ports.gateway, tls: false })
      for (const path of [AGENT_PAGE, `${MOUNT}/session`, '/admin/core/snapshot/']) {
        expect((await pastTheProxy.request(path, { headers: { 'x-signed-in': 'admin' } })).status, path).toBe(302)
      }
    })
  })
}
