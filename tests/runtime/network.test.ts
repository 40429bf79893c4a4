import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ScriptedModel, scriptedModelConfig } from '../../testbed/fixtures/scripted-model.ts'
import { selfSigned } from '../support/certificate.ts'
import { listen } from '../support/http.ts'
import { launchAgent, makeCollection } from './agent.ts'

test('a CA bundle is waited for, and then trusted by OpenCode and by its shell', async () => {
  const pem = await selfSigned('model')
  const model = new ScriptedModel()
  const server = createServer({ key: pem, cert: pem }, (request, response) =>
    request.method === 'POST' ? model.answer(request, response) : response.end('trusted'),
  )
  const origin = `https://127.0.0.1:${await listen(server)}`
  onTestFinished(() => server.close().closeAllConnections())

  const dataDir = await makeCollection()
  const caBundle = join(dataDir, '..', 'ca.crt')
  const agent = await launchAgent(dataDir, { settings: { caBundle }, config: scriptedModelConfig(origin) })
  await expect.poll(agent.health).toBe('CaBundleMissing')
  await writeFile(caBundle, `\ufeff${pem.slice(pem.indexOf('-----BEGIN CERT')).replaceAll('\n', '\r\n')}`)
  await agent.ready()
  expect(await agent.ask(`run curl -sS ${origin}`)).toContain('trusted')
})
