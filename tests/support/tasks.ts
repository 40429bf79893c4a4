// Tasks as their users make and follow them. The soak run and the benchmark use this too, so it needs no test runner.
import { randomBytes } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { API_VERSION } from '../../crds/names.ts'
import { visitor } from './visitor.ts'

export const INTAKE = '/api/v1/agent/tasks/'

/** Makes a key for each of these users, who get these fields. Gives the keys, and the first snapshot's id. */
export async function keysOf(collection, users = { admin: {} }) {
  const script = `
import json
from django.contrib.auth import get_user_model
from archivebox.api.models import APIToken
from archivebox.core.models import Snapshot
found = {'snapshot': Snapshot.objects.order_by('created_at').first().id.hex}
for name, fields in json.loads('${JSON.stringify(users)}').items():
    user, _ = get_user_model().objects.update_or_create(username=name, defaults=fields)
    found[name] = APIToken.objects.create(created_by=user).token
print(json.dumps(found))`
  return JSON.parse((await collection.exec('archivebox', 'manage', 'shell', '-c', script)).split('\n').at(-1))
}

/** The browser extension, with its key in both headers. */
export function extension(origin, key, snapshot_id, where) {
  const headers = { authorization: `Bearer ${key}`, 'x-archivebox-api-key': key, origin: 'chrome-extension://abc' }
  const request = (path, options = {}) =>
    visitor(origin, where).request(path, { ...options, headers: { ...headers, ...options.headers } })
  return { request, submit: (task, headers) => request(INTAKE, { json: { snapshot_id, task }, headers }) }
}

export function tasksIn(kubectl, namespace) {
  const self = {
    all: async () => (await kubectl.read(namespace, 'agenttasks')).items,
    status: async (name) => (await kubectl.read(namespace, 'agenttask', name)).status ?? {},
    /** One task for each spec, in one apply. Gives their names, which sort against that order. */
    async add(...specs) {
      const run = randomBytes(3).toString('hex')
      const tasks = specs.map((spec, index) => ({
        apiVersion: API_VERSION,
        kind: 'AgentTask',
        metadata: { name: `t${9999 - index}-${run}` },
        spec: { runtime: namespace, ...(typeof spec === 'string' ? { prompt: spec } : spec) },
      }))
      await kubectl.apply(namespace, ...tasks)
      return tasks.map(({ metadata }) => metadata.name)
    },
    async reaches(name, test) {
      for (const deadline = Date.now() + 90_000; ; await setTimeout(200)) {
        const status = await self.status(name)
        if (test(status)) return status
        if (status.completionTime || Date.now() > deadline) throw new Error(`Task ${name} is ${JSON.stringify(status)}`)
      }
    },
    end: (name) => self.reaches(name, ({ completionTime }) => completionTime),
    working: (name) => self.reaches(name, ({ deliveredId }) => deliveredId),
    change: (kind, name, spec) =>
      kubectl.run(['patch', kind, name, '--namespace', namespace, '--type=merge', '--patch', JSON.stringify({ spec })]),
  }
  return self
}

/** The texts of the user's messages in a session. */
export async function promptsIn(user, sessionId) {
  const messages = (await user.api(`/session/${sessionId}/message`)).json()
  return messages.filter(({ info }) => info.role === 'user').flatMap(({ parts }) => parts.map(({ text }) => text))
}
