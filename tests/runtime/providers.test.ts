import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { makeCollection, startAgent } from './agent.ts'

const usable = async (agent) => (await agent.api('/config/providers')).json().providers.map(({ id }) => id)
/** What the second-generation API would run a prompt on. Its catalogue fills a moment after the first request. */
async function newerModels(agent) {
  await expect.poll(async () => (await agent.api('/api/integration')).json().data.length).toBeGreaterThan(10)
  await setTimeout(1000)
  return (await agent.api('/api/model')).json().data
}
const noModel = { settings: { config: {} } }

test('with no provider chosen there is none, and a prompt goes nowhere', async () => {
  const agent = await startAgent(await makeCollection(), noModel)
  expect(await usable(agent)).toEqual([])
  expect((await agent.api('/provider')).json().connected).toEqual([])
  expect(await newerModels(agent)).toEqual([])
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

test('free models in a catalogue that the stock plugin downloaded stay off', async () => {
  const free = {
    id: 'new-free',
    name: 'New',
    release_date: '',
    limit: { context: 9, output: 9 },
    cost: { input: 0, output: 0 },
  }
  const cached = {
    opencode: { id: 'opencode', name: 'Zen', env: [], npm: '@ai-sdk/openai-compatible', models: { 'new-free': free } },
  }
  const dataDir = await makeCollection({ 'opencode/cache/opencode/models.json': JSON.stringify(cached) })
  expect(await usable(await startAgent(dataDir, noModel))).toEqual([])
})

test('the spec can opt in to the keyless provider', async () => {
  const settings = { config: {}, allowKeylessProvider: true }
  const agent = await startAgent(await makeCollection(), { settings })
  expect(await newerModels(agent)).not.toEqual([])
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

test('the spec can opt in to sharing', async () => {
  const agent = await startAgent(await makeCollection(), {
    config: { share: 'manual' },
    settings: { allowSharing: true },
  })
  expect((await agent.api('/config')).json().share).toBe('manual')
})
