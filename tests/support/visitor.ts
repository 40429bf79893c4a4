import { MOUNT } from '../../lib/routes.ts'
import { conversation } from './conversation.ts'
import { openEvents, openSocket, send } from './http.ts'

/** Someone with a cookie jar who visits `origin`. The connection goes to its port on loopback, or to `port`. */
export function visitor(
  origin,
  {
    port = Number(new URL(origin).port),
    tls = origin.startsWith('https'),
    cookies = new Map(),
    mount = MOUNT,
    always,
  } = {},
) {
  const headers = (more) => {
    const cookie = [...cookies].map(([name, value]) => `${name}=${value}`).join('; ')
    const all = { host: new URL(origin).host, origin, cookie, ...always, ...more }
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value))
  }
  async function request(path, options = {}) {
    const reply = await send(port, path, { ...options, tls, headers: headers(options.headers) })
    for (const line of reply.headers['set-cookie'] ?? []) cookies.set(...line.split(';')[0].split('='))
    return reply
  }
  const post = (path, fields) => {
    const token = [...cookies].find(([name]) => name.includes('csrftoken'))?.[1]
    const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken: token }).toString()
    return request(path, { body, headers: { 'content-type': 'application/x-www-form-urlencoded' } })
  }
  const api = (path, options) => request(mount + path, options)
  const self = {
    cookies,
    headers,
    request,
    post,
    api,
    ...conversation(api),
    events: (path, more) => openEvents(port, mount + path, headers(more), { tls }),
    socket: (path, more) => openSocket(port, mount + path, headers(more), { tls }),
    async terminal() {
      return self.socket(`/pty/${(await api('/pty', { json: {} })).json().id}/connect`)
    },
    async logIn(password, username = 'admin') {
      await request('/admin/login/')
      const { status } = await post('/admin/login/', { username, password, next: '/admin/' })
      if (status !== 302) throw new Error(`Logging in as ${username} got status ${status}.`)
      return self
    },
  }
  return self
}
