import { readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { expect, inject, onTestFinished, test } from 'vitest'
import { parse, parseAllDocuments, stringify } from 'yaml'
import { ClusterDirectory } from '../../gateway/cluster-directory.ts'
import { clientAs, kubectl, log, newTenant, startController } from './world.ts'

const CHART = 'charts/archivebox-agent'
const ON = { enabled: true }

async function render(release, namespace, values) {
  const text = await kubectl.helm(
    ['template', release, CHART, '--namespace', namespace, '--no-hooks', '--values', '-'],
    JSON.stringify(values),
  )
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter((object) => object && object.kind !== 'CustomResourceDefinition')
}

test.each([
  [{ gateway: { replica: 3 } }, 'replica'],
  [{ image: { digest: 'latest' } }, 'digest'],
  [{ watchNamespaces: 'a,b' }, 'watchNamespaces'],
])('the values %j are refused by name', async (values, name) => {
  await expect(render('a', 'a', values)).rejects.toThrow(name)
})

test('with every option on, Pod Security "restricted" takes every workload', async () => {
  const { namespace } = await newTenant()
  await kubectl.run(['label', 'namespace', namespace, 'pod-security.kubernetes.io/warn=restricted'])
  const digest = `sha256:${'a'.repeat(64)}`
  const values = {
    image: { digest },
    prePull: ON,
    gateway: { autoscaling: ON },
    monitoring: { serviceMonitor: ON, alerts: ON, dashboards: ON },
  }
  const objects = await render('full', namespace, values)
  const { monitoring, builtIn } = Object.groupBy(objects, ({ apiVersion }) =>
    apiVersion.startsWith('monitoring') ? 'monitoring' : 'builtIn',
  )
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: builtIn })
  const applied = await kubectl.run(['apply', '--dry-run=server', '--warnings-as-errors', '--filename=-'], list)
  for (const kind of ['daemonset', 'horizontalpodautoscaler', 'poddisruptionbudget', 'configmap/full-dashboards'])
    expect(applied).toContain(kind)
  expect(list).toContain(`operator@${digest}`)
  const monitor = monitoring.find(({ kind }) => kind === 'ServiceMonitor').spec
  expect(builtIn.find(({ metadata }) => metadata.name === 'full-metrics')).toMatchObject({
    metadata: { labels: monitor.selector.matchLabels },
    spec: { ports: [{ name: monitor.endpoints[0].port }] },
  })
})

test('for listed namespaces it has no rights elsewhere, and needs none', async () => {
  const [own, listed, other] = await Promise.all([newTenant(), newTenant(), newTenant()])
  const watchNamespaces = [listed.namespace]
  const roles = (await render('narrow', own.namespace, { watchNamespaces })).filter(({ kind }) =>
    /Role|ServiceAccount/.test(kind),
  )
  await kubectl.run(['apply', '--filename=-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items: roles }))
  const as = async (name) => {
    const client = clientAs('admin')
    client.config.users[0].token = await kubectl.run([
      'create',
      'token',
      `narrow-${name}`,
      '--namespace',
      own.namespace,
    ])
    return client
  }
  const config = { namespace: own.namespace, release: 'narrow', watchNamespaces }
  onTestFinished(startController({ ...config, kubeConfig: (await as('controller')).config }))
  const directory = new ClusterDirectory(await as('gateway'), config, log)
  onTestFinished(() => directory.stop())
  for (const tenant of [other, listed]) {
    await Promise.all([tenant.addService(), tenant.addArchiveBoxPod()])
    await tenant.addRuntime()
  }
  await listed.reaches('Starting')
  await expect.poll(() => [...directory.sites.keys()]).toEqual([listed.host])
  expect((await other.runtime()).status).toBeUndefined()
  const rights = await kubectl.run([
    'auth',
    'can-i',
    '--list',
    '--namespace',
    other.namespace,
    `--as=system:serviceaccount:${own.namespace}:narrow-controller`,
  ])
  expect(rights).not.toMatch(/pods|secrets|configmaps|agent\.archivebox/)
})

test('each alert has a runbook, and promtool sees it fire for its fault and not before', async () => {
  const rules = (await render('a', 'a', { monitoring: { alerts: ON } })).find(
    ({ kind }) => kind === 'PrometheusRule',
  ).spec
  const cases = parse(await readFile('tests/controller/alerts.yaml', 'utf8'))
  const alerts = rules.groups.flatMap(({ rules }) => rules)
  expect(Object.keys(cases)).toEqual(alerts.map(({ alert }) => alert))
  expect(alerts.filter(({ annotations }) => !annotations.runbook)).toEqual([])
  const tests = Object.entries(cases).map(([alert, series]) => {
    const firing = (minutes, samples) => ({
      expr: `count(ALERTS{alertname="${alert}", alertstate="firing"})`,
      eval_time: `${minutes}m`,
      exp_samples: samples,
    })
    return {
      interval: '1m',
      input_series: Object.entries(series).map(([series, values]) => ({
        series: `archivebox_agent_${series}`,
        values,
      })),
      promql_expr_test: [firing(30, []), firing(55, [{ labels: '{}', value: 1 }])],
    }
  })
  const at = (name) => join(dirname(inject('kubeconfigs').admin), name)
  await writeFile(at('rules.yaml'), stringify(rules))
  await writeFile(at('tests.yaml'), stringify({ rule_files: [at('rules.yaml')], tests }))
  expect((await execa('promtool', ['test', 'rules', at('tests.yaml')])).stdout).toContain('SUCCESS')
})
