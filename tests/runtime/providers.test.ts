import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { listen } from '../support/http.ts'
import { makeCollection, startAgent } from './agent.ts'

const usable = async (agent) => (await agent.api('/config/providers')).json().providers.map(({ id }) => id)
const noModel = { settings: { config: {} } }

test('with no provider chosen there is none, and a prompt goes nowhere', async () => {
  const agent = await startAgent(await makeCollection(), noModel)
  expect(await usable(agent)).toEqual([])
  expect((await agent.api('/provider')).json().connected).toEqual([])
  await expect(agent.ask('hello')).rejects.toThrow('The prompt got')
})

test("the user's own config cannot switch the keyless provider or sharing on, and keeps its disabled providers", async () => {
  const mine = {
    model: 'opencode/big-pickle',
    share: 'auto',
    disabled_providers: ['openai'],
    provider: { opencode: { whitelist: ['big-pickle'] } },
  }
  const dataDir = await makeCollection({ 'opencode/config/opencode/opencode.json': JSON.stringify(mine) })
  const agent = await startAgent(dataDir, { ...noModel, env: { OPENAI_API_KEY: 'a', ANTHROPIC_API_KEY: 'b' } })
  expect(await usable(agent)).toEqual(['anthropic'])
  expect((await agent.api('/config')).json().share).toBe('disabled')
})

test('the spec can opt in to the keyless provider', async () => {
  const settings = { config: {}, allowKeylessProvider: true }
  const agent = await startAgent(await makeCollection(), { settings })
  expect(await usable(agent)).toEqual(['opencode'])
})

test('the hosted provider is there for as long as someone has given it a key', async () => {
  const agent = await startAgent(await makeCollection(), noModel)
  expect((await agent.api('/provider')).json().all.map(({ id }) => id)).toContain('opencode')
  await agent.api('/auth/opencode', { method: 'PUT', json: { type: 'api', key: 'chosen' } })
  await agent.api('/global/dispose', { method: 'POST' })
  await expect.poll(() => usable(agent)).toEqual(['opencode'])
  await agent.api('/auth/opencode', { method: 'DELETE' })
  await agent.api('/global/dispose', { method: 'POST' })
  await expect.poll(() => usable(agent)).toEqual([])
})

test.each([false, true])('a session reaches the sharing site only if the spec allows it (%s)', async (allowSharing) => {
  let contacted = false
  const site = createServer((_, response) => {
    contacted = true
    response.writeHead(400).end()
  })
  onTestFinished(() => void site.close())
  const config = { enterprise: { url: `http://127.0.0.1:${await listen(site)}` } }
  const agent = await startAgent(await makeCollection(), { config, settings: { allowSharing } })
  await agent.api(`/session/${await agent.newSession()}/share`, { method: 'POST' })
  expect(contacted).toBe(allowSharing)
})
