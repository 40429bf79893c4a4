// What is published works with no checkout beside it.
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { execa } from 'execa'
import { expect, inject, onTestFinished, test } from 'vitest'
import project from '../../package.json' with { type: 'json' }
import { kubectl, RELEASE } from '../controller/world.ts'
import { freePort, send } from '../support/http.ts'

async function scratch() {
  const folder = await mkdtemp(join(tmpdir(), 'packages-'))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  return folder
}

test('the packaged chart upgrades a release', async () => {
  const folder = await scratch()
  await kubectl.helm(['package', 'charts/archivebox-agent', '--destination', folder])
  const upgrade = [
    'upgrade',
    RELEASE,
    join(folder, `${project.name}-${project.version}.tgz`),
    '--namespace',
    RELEASE,
    '--dry-run=server',
  ]
  expect(await kubectl.helm([...upgrade, '--set=monitoring.dashboards.enabled=true'])).toMatch(
    /archivebox_agent_runtimes[^]*agenttasks\.agent|agenttasks\.agent[^]*archivebox_agent_runtimes/,
  )
})

test.each([
  [
    'npm pack',
    async (folder) =>
      join(folder, (await execa('npm', ['pack', '--silent', '--pack-destination', folder])).stdout.split('\n').at(-1)),
  ],
  ['a git URL', () => `git+file://${resolve('.')}`],
])('the package from %s runs both programs against a kubeconfig', { timeout: 400_000 }, async (_, source) => {
  const cwd = await scratch()
  await execa('npm', ['install', '--prefix', cwd, await source(cwd)], { cwd })
  const command = join(cwd, 'node_modules/.bin/archivebox-agent')
  for (const [program, ...ports] of [
    ['controller', '--webhook-port=0'],
    ['gateway', '--http-port=0', '--adopted-port=0'],
  ]) {
    expect((await execa(command, [program, '--version'], { cwd })).stdout).toBe(project.version)
    expect((await execa(command, [program, '--help'], { cwd })).stdout).toContain('--kubeconfig')
    await expect(execa(command, [program, '--metrics-port=high'], { cwd })).rejects.toThrow('METRICS_PORT')
    const port = await freePort()
    const child = execa(
      command,
      [program, `--kubeconfig=${inject('kubeconfigs')[program]}`, `--metrics-port=${port}`, ...ports],
      { cwd, reject: false, forceKillAfterDelay: 20_000 },
    )
    onTestFinished(() => child.kill())
    await expect.poll(async () => (await send(port, '/readyz')).status).toBe(200)
    child.kill()
    expect((await child).exitCode).toBe(0)
  }
})
