import { expect, test } from 'vitest'
import { RELEASES } from '../../testbed/archivebox.ts'
import { extension, keysOf } from '../support/tasks.ts'
import { admin, kubectl, ownCollection } from '../cluster/bed.ts'
import { PASSWORD, SCRIPTED } from '../cluster/collections.ts'

const archivebox = ownCollection(RELEASES.current)
const search = () => archivebox.exec('archivebox', 'list', '--search=contents', '--csv=url', 'harbour')
const configFile = () => archivebox.exec('cat', '/data/opencode/config/opencode/opencode.jsonc')

test('sessions and logins move from the stock plugin to the runtime and back, and search works again', async () => {
  await archivebox.start()
  await archivebox.capture('moved')
  expect(await search()).toContain('moved.html')

  const stock = await archivebox.direct().logIn(PASSWORD)
  await stock.api('/global/config', { method: 'PATCH', json: SCRIPTED.opencode.config })
  await stock.api('/auth/anthropic', { method: 'PUT', json: { type: 'api', key: 'from-stock' } })
  const session = await stock.newSession()
  expect(await stock.ask('run echo first-$((1 + 1))', session)).toContain('first-2')
  expect(await search()).not.toContain('moved.html')
  const config = await configFile()

  // The restart ends the stock plugin's own OpenCode.
  await archivebox.deploy({ env: { RESTARTED: 'yes' } })
  await archivebox.addAgent({ frontDoor: true })
  await archivebox.agentReady()
  const user = await admin(archivebox)
  expect((await user.api('/server/a2V5/session')).headers.location).toContain(session)
  expect((await user.api(`/session/${session}/message`)).text).toContain('first-2')
  const { providers } = (await user.api('/config/providers')).json()
  expect(providers.map(({ id }) => id).sort()).toEqual(['anthropic', 'scripted'])
  expect(await user.ask('run echo second-$((1 + 2))', session)).toContain('second-3')
  expect(await search()).toContain('moved.html')
  expect(await configFile()).toBe(config)

  // It has no bridge, so intake has only ArchiveBox's API to ask.
  const keys = await keysOf(archivebox)
  const client = extension(archivebox.origin, keys.admin, keys.snapshot)
  const task = await client.request((await client.submit('count 1')).headers.location)
  expect(task.json()).toMatchObject({ requested_by: 'admin', snapshot_title: 'Tide tables of moved' })
  expect((await extension(archivebox.origin, keys.admin, 'f'.repeat(32)).submit('count 1')).status).toBe(404)

  await kubectl.run(['delete', 'agentruntime', archivebox.name, '--namespace', archivebox.name, '--cascade=foreground'])
  expect((await stock.api(`/session/${session}/message`)).text).toContain('second-3')
})
