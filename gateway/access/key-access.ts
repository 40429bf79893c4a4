// Asks ArchiveBox about an API key. Its ordinary API routes will not do: they answer a deactivated superuser.
import type { Dispatcher } from 'undici'
import { z } from 'zod'
import { probeAccess } from '../../lib/access-probe.ts'
import { readJson } from '../../lib/bounded-json.ts'
import { sha256 } from '../../lib/credentials.ts'
import { TASKS_API } from '../../lib/routes.ts'
import type { Site } from '../directory.ts'
import { Answers } from './answers.ts'
import { askArchiveBox, publicHost } from './ask-archivebox.ts'

export type KeyVerdict = 'granted' | 'anonymous' | 'forbidden' | 'disabled' | 'unknown' | 'limited'

const REFUSALS: Record<number, KeyVerdict> = { 401: 'anonymous', 403: 'forbidden', 409: 'disabled' }
const browserSession = z.object({ cookie: z.object({ name: z.string(), value: z.string() }) })

export const keyHeader = (key: string) => ({ 'x-archivebox-api-key': key })

export class KeyAccess {
  readonly #answers = new Answers<{ answer: KeyVerdict }>()
  readonly #network: Dispatcher

  constructor(network: Dispatcher) {
    this.#network = network
  }

  async check(site: Site, key: string): Promise<KeyVerdict> {
    const digest = sha256(`${site.uid}\n${site.archivebox}\n${key}`)
    const probe = async () => ({ answer: await this.#ask(site, key).catch(() => 'unknown' as const) })
    return (await this.#answers.about(site, digest, probe)).answer
  }

  /** The stock task route makes all of its checks before it refuses an empty task, and has then started nothing. */
  async #ask(site: Site, key: string): Promise<KeyVerdict> {
    const { statusCode, body } = await askArchiveBox(this.#network, site, 'api', {
      method: 'POST',
      path: `${TASKS_API}/`,
      headers: keyHeader(key),
      body: '{}',
    })
    const text = await body.text()
    // Django also answers 400, to a host that it does not allow.
    if (statusCode === 400 && /^\{"error": "[^"]*snapshot/i.test(text)) return 'granted'
    return statusCode === 404 ? this.#askWithSession(site, key) : (REFUSALS[statusCode] ?? 'unknown')
  }

  /** ArchiveBox 0.9.73 has no such route. There the key opens a session, which is checked like any other, and ended. */
  async #askWithSession(site: Site, key: string): Promise<KeyVerdict> {
    const reply = await askArchiveBox(this.#network, site, 'api', {
      method: 'POST',
      path: '/api/v1/auth/browser_session',
      headers: keyHeader(key),
    })
    if (reply.statusCode !== 200) return reply.body.dump().then(() => REFUSALS[reply.statusCode] ?? 'unknown')
    const { name, value } = browserSession.parse(await readJson(reply, 4096)).cookie
    // Django's CSRF check only asks that the cookie and the header agree.
    const token = sha256(value).slice(0, 32)
    const cookie = `${name}=${value}; ${name.replace('sessionid', 'csrftoken')}=${token}`
    const host = publicHost(site, 'admin')
    const { answer } = await probeAccess(this.#network, {
      origin: site.archivebox,
      host,
      scheme: site.scheme,
      credentials: { cookie },
    })
    const headers = { cookie, 'x-csrftoken': token, origin: `${site.scheme}://${host}` }
    await (
      await askArchiveBox(this.#network, site, 'admin', { method: 'POST', path: '/admin/logout/', headers })
    ).body.dump()
    return answer === 'elsewhere' ? 'unknown' : answer
  }
}
