// Nothing of ours may stop ArchiveBox from starting, staying Ready or shutting down. These tests build on one another,
// with an ArchiveBox that has all that injection must cope with: a StatefulSet, a PUID, a sidecar, its own TMP_DIR mount,
// a LimitRange and a quota.
import { setTimeout } from 'node:timers/promises'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { RELEASES } from '../../testbed/archivebox.ts'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { installOperator, OPERATOR_IMAGE, RELEASE } from '../../testbed/operator.ts'
import { annex, conditionOf, inAgent, kubectl, library, ownCollection, processesIn, read } from '../cluster/bed.ts'
import { PASSWORD } from '../cluster/collections.ts'

const archivebox = ownCollection(RELEASES.current, {
  labelled: true,
  kind: 'StatefulSet',
  env: { PUID: '1500', PGID: '1600' },
  container: {
    resources: { requests: { cpu: '50m', memory: '256Mi' }, limits: { cpu: '2', memory: '2Gi' } },
    volumeMounts: [
      { name: 'data', mountPath: '/data' },
      { name: 'scratch', mountPath: '/tmp/archivebox' },
    ],
  },
  pod: {
    volumes: [{ name: 'scratch', emptyDir: {} }],
    containers: [
      {
        name: 'sidecar',
        image: OPERATOR_IMAGE,
        args: ['-e', "process.on('SIGTERM', () => process.exit()); setInterval(() => {}, 1e6)"],
      },
    ],
  },
})
const { name } = archivebox
const POD = `${name}-0`
const policy = (kind, spec) => ({ apiVersion: 'v1', kind, metadata: { name: 'policy' }, spec })

const here = (...args) => kubectl.run(['--namespace', name, ...args])
const operator = (...args) => kubectl.run(['--namespace', RELEASE, ...args])
const pod = () => read(name, 'pod', POD)
const bridgeReason = async () => (await conditionOf(archivebox, 'BridgeConnected'))?.reason
const hasBridge = async () => (await pod()).spec.containers.some(({ name }) => name === 'archivebox-agent-bridge')
const bridgeProcesses = async () => (await processesIn(archivebox)).filter((line) => /^node .*bridge\.mjs/.test(line))

/** Ready, on containers that have never restarted. */
async function expectUndisturbed(since) {
  const { metadata, status } = await pod()
  const readiness = ({ conditions }) => conditions.find(({ type }) => type === 'Ready')
  expect(readiness(status).status).toBe('True')
  expect(status.containerStatuses.filter(({ restartCount }) => restartCount > 0)).toEqual([])
  if (since) expect([metadata.uid, readiness(status)]).toEqual([since.metadata.uid, readiness(since.status)])
}

/** With an hour's grace, a container that ignored SIGTERM would outlast the test. */
async function stopsAndStarts() {
  await here('delete', 'pod', POD, '--grace-period=3600', '--timeout=60s')
  await here('wait', `pod/${POD}`, '--for=create', '--timeout=30s')
  await here('wait', `pod/${POD}`, '--for=condition=Ready', '--timeout=90s')
  await expectUndisturbed()
}

async function scale(component, replicas) {
  await operator('scale', `deployment/${RELEASE}-${component}`, `--replicas=${replicas}`)
  await expect
    .poll(async () => (await read(RELEASE, 'pods', `--selector=app.kubernetes.io/component=${component}`)).items)
    .toHaveLength(replicas)
  await kubectl.rolledOut(RELEASE, `deployment/${RELEASE}-${component}`)
}

beforeAll(() =>
  archivebox.start(
    policy('LimitRange', {
      limits: [
        {
          type: 'Container',
          min: { cpu: '20m' },
          default: { cpu: '1', memory: '128Mi' },
          defaultRequest: { cpu: '20m', memory: '64Mi' },
        },
      ],
    }),
    policy('ResourceQuota', { hard: { 'limits.memory': '6Gi', 'requests.cpu': '1' } }),
  ),
)

afterAll(async () => {
  await installOperator(kubectl)
  await Promise.all([library.agentReady(), annex.agentReady()])
})

test('with no runtime and so no ConfigMap, ArchiveBox starts and stops', async () => {
  expect([await hasBridge(), await bridgeProcesses()]).toEqual([true, []])
  await stopsAndStarts()
})

test("a runtime that comes later reaches the bridge with no restart, and commands run as ArchiveBox's user", async () => {
  const before = await pod()
  await archivebox.addAgent({})
  await archivebox.agentReady()
  await expectUndisturbed(before)
  const url = `${FIXTURES_ORIGIN}/puid.html`
  expect(
    await inAgent(
      archivebox,
      `id -u; archivebox add --plugins=wget ${url} >&2 && stat -c %u:%g $(find archive/users -type f -name puid.html)`,
    ),
  ).toBe('1500\n1500:1600')
})

test('a bridge that is killed again and again takes its commands along, and nothing else', async () => {
  const before = await pod()
  const command = inAgent(archivebox, "archivebox manage shell -c 'import time; time.sleep(4321)' 2>&1; true")
  await expect.poll(async () => (await processesIn(archivebox)).join()).toContain('4321')
  // This fails until the bridge has become ArchiveBox's user.
  const kill = () => archivebox.exec('pkill', '-KILL', '-f', '^node .*bridge.mjs')
  for (let round = 0; round < 4; round++) {
    await expect.poll(bridgeProcesses).toHaveLength(1)
    await vi.waitFor(kill, 30_000)
  }
  // A command that comes while the bridge restarts waits for it.
  expect(await inAgent(archivebox, 'archivebox --version')).toContain(RELEASES.current)
  expect(await command).toContain('connection to the bridge was lost')
  await expect.poll(async () => (await processesIn(archivebox)).join()).not.toContain('4321')
  await expectUndisturbed(before)
})

test('an operator upgrade reaches the bridge, after the running command and with no restart of ArchiveBox', async () => {
  const before = await pod()
  await expect.poll(bridgeProcesses).toHaveLength(1)
  const command = inAgent(
    archivebox,
    `archivebox manage shell -v0 -c 'import os, time\nwhile not os.path.exists("go"): time.sleep(0.1)\nprint("finished")'`,
  )
  // The same controller, with one more line in the bridge that it hands out.
  const script =
    'cp -r /app/*.js* /next && echo "$PREFIX" | cat - /app/bridge.js >/next/bridge.js && exec node /next/controller.js'
  const controller = {
    name: 'controller',
    command: ['sh', '-c', script],
    args: null,
    env: [{ name: 'PREFIX', value: 'console.log("second release");' }],
    volumeMounts: [{ name: 'next', mountPath: '/next' }],
  }
  await operator(
    'patch',
    `deployment/${RELEASE}-controller`,
    '--patch',
    JSON.stringify({
      spec: { template: { spec: { containers: [controller], volumes: [{ name: 'next', emptyDir: {} }] } } },
    }),
  )
  await expect.poll(bridgeReason, { timeout: 60_000 }).toBe('Upgrading')
  await expect
    .poll(() =>
      here('exec', POD, '-c', 'archivebox-agent-bridge', '--', 'head', '-1', '/run/archivebox-agent/bridge.mjs'),
    )
    .toContain('second release')
  await setTimeout(2000)
  await inAgent(archivebox, 'touch go')
  expect(await command).toBe('finished')
  await expect.poll(bridgeReason).toBe('Connected')
  expect(await here('logs', POD, '-c', 'archivebox-agent-bridge')).toContain('second release')
  await expectUndisturbed(before)
})

test('while the server is down, commands are refused and start no runner', async () => {
  // Frozen, the server cannot replace the supervisord that it loses.
  await archivebox.exec(
    'sh',
    '-c',
    'pkill -STOP -f "^[^ ]*python.*archivebox server"; pkill -KILL -f "^[^ ]*python.*supervisord"',
  )
  expect(await inAgent(archivebox, `archivebox add ${FIXTURES_ORIGIN}/down.html 2>&1; echo $?`)).toMatch(
    /server is down[^]*\n69$/,
  )
  expect((await processesIn(archivebox)).filter((line) => line.includes('--configuration'))).toEqual([])
  await archivebox.exec('pkill', '-CONT', '-f', '^[^ ]*python.*archivebox server')
  await stopsAndStarts()
})

test('with the operator down, ArchiveBox starts without the bridge, and the condition has the command that mends it', async () => {
  await scale('controller', 0)
  await stopsAndStarts()
  expect(await hasBridge()).toBe(false)
  await scale('controller', 2)
  await expect.poll(bridgeReason).toBe('NotInjected')
  await kubectl.run(/kubectl (.*)/.exec((await conditionOf(archivebox, 'BridgeConnected')).message)[1].split(' '))
  await expect.poll(bridgeReason, { timeout: 90_000 }).toBe('Connected')
  await here('wait', `pod/${POD}`, '--for=condition=Ready')
})

test('with the chart uninstalled, ArchiveBox stays Ready, serves no OpenCode of its own, stops and starts', async () => {
  const before = await pod()
  await kubectl.helm(['uninstall', RELEASE, '--namespace', RELEASE, '--wait'])
  await expect.poll(() => operator('get', 'pods', '--output=name')).toBe('')
  const made = [
    'get',
    'pods,services,configmaps,networkpolicies',
    '-A',
    '--selector=agent.archivebox.io/owner',
    '--output=name',
  ]
  await expect.poll(() => kubectl.run(made)).toBe('')
  expect(await here('get', 'agentruntime')).toContain('Uninstalled')
  const user = await archivebox.direct().logIn(PASSWORD)
  expect((await user.api('/session')).status).toBe(503)
  expect((await processesIn(archivebox)).filter((line) => /opencode\S* serve/.test(line))).toEqual([])
  expect((await user.request('/admin/core/snapshot/')).status).toBe(200)
  await expectUndisturbed(before)
  await stopsAndStarts()
})
