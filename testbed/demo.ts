import { randomBytes } from 'node:crypto'
import { Command } from 'commander'
import { z } from 'zod'
import { messageOf } from '../lib/log.ts'
import { aborted, port, readEnvironment, stopSignal } from '../lib/program.ts'
import { AGENT_PAGE } from '../lib/routes.ts'
import { ArchiveBox, archiveBoxImage, RELEASES } from './archivebox.ts'
import { startCluster, type Cluster } from './cluster.ts'
import { FIXTURES_ORIGIN } from './fixtures.ts'
import { scriptedModelConfig } from './fixtures/scripted-model.ts'
import { forward } from './forward.ts'
import { Kubectl } from './kubectl.ts'
import { NODE_PORTS } from './node.ts'
import { step } from './progress.ts'
import { furnish } from './testbed.ts'

const PROVIDER_KEYS = [
  'ANTHROPIC_API_KEY',
  'OPENAI_API_KEY',
  'OPENROUTER_API_KEY',
  'GEMINI_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'MISTRAL_API_KEY',
  'DEEPSEEK_API_KEY',
  'OPENCODE_API_KEY',
]
const NAME = 'library'

const { DEMO_PORT } = readEnvironment(z.object({ DEMO_PORT: port.default(0) }))
const { adopted = false } = new Command('scripts/demo')
  .description(
    'Starts a private cluster with ArchiveBox, a sample capture and the agent. DEMO_PORT chooses the local port.',
  )
  .option('--adopted', "go through ArchiveBox's own agent page instead of the gateway's")
  .parse()
  .opts<{ adopted?: boolean }>()
const keys = Object.fromEntries(
  PROVIDER_KEYS.map((name) => [name, process.env[name]?.trim()] as const).filter(([, key]) => key),
)
const keyNames = Object.keys(keys)

async function bringUp(cluster: Cluster): Promise<void> {
  const localPort = await forward(cluster.reach(adopted ? NODE_PORTS.direct : NODE_PORTS.gateway), DEMO_PORT).catch(
    (error: unknown) => {
      throw new Error(`Port ${DEMO_PORT} cannot be used (${messageOf(error)}). Set DEMO_PORT to another, or unset it.`)
    },
  )
  await furnish(cluster, [archiveBoxImage(RELEASES.current)], { controller: { replicas: 1 }, gateway: { replicas: 1 } })

  const host = `archivebox.localhost:${localPort}`
  const password = randomBytes(9).toString('base64url')
  const env = { BASE_URL: `http://${host}` }
  const archivebox = new ArchiveBox(cluster, { name: NAME, release: RELEASES.current, env, labelled: true })
  await step('Starting ArchiveBox', () => archivebox.install(archivebox.directService()))
  await archivebox.addUsers(password, { admin: { is_superuser: true } })
  const sample = await step('Capturing a sample page', () => archivebox.capture('sample'))

  await step('Starting the agent', async () => {
    if (keyNames.length > 0) {
      await cluster.openEgress()
      const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'provider' }, stringData: keys }
      await new Kubectl(cluster.kubeconfig).apply(NAME, secret)
      await archivebox.addAgent({ frontDoor: !adopted, envFrom: [{ secretRef: secret.metadata }] })
    } else {
      await archivebox.addAgent({ frontDoor: !adopted, opencode: { config: scriptedModelConfig(FIXTURES_ORIGIN) } })
    }
    await archivebox.agentReady()
  })

  console.log(`
The demo is up.

  Open      http://admin.${host}${AGENT_PAGE}
  Username  admin
  Password  ${password}
  Model     ${keyNames.length > 0 ? `your provider, with ${keyNames.join(', ')}` : 'scripted (set ANTHROPIC_API_KEY or OPENAI_API_KEY for a real one)'}
  Try       read ${sample}
  Then      run archivebox add ${FIXTURES_ORIGIN}/second.html && abx-agent context
  Cluster   KUBECONFIG=${cluster.kubeconfig} kubectl get agentruntime -A

Press Ctrl-C to stop it and remove the cluster.`)
}

const stop = stopSignal()
const keepAlive = setInterval(() => undefined, 60_000)
let cluster: Cluster | undefined
try {
  cluster = await step('Starting a private cluster', startCluster)
  await Promise.race([bringUp(cluster), aborted(stop)])
  await aborted(stop)
} catch (error) {
  // Ctrl-C also reaches whatever command was running, and its failure is no news.
  if (!stop.aborted) {
    console.error(`error: ${messageOf(error)}`)
    process.exitCode = 1
  }
}
if (cluster) await step('Removing the cluster', cluster.stop.bind(cluster))
clearInterval(keepAlive)
process.exit()
