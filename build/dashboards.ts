// The chart's Grafana dashboards. In a query, `~` stands for the metrics' prefix.

type Panel = [title: string, unit: string, query: string, legend?: string]

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' }
const COLUMNS = 3

const rate = (by: string, series: string): string => `sum by (${by}) (rate(~${series}[$__rate_interval]))`
const p90 = (histogram: string, by = ''): string =>
  `histogram_quantile(0.9, ${rate(`le${by && `, ${by}`}`, `${histogram}_bucket`)})`
const hourly = (by: string, series: string): string => `sum by (${by}) (increase(~${series}[1h]))`

const FLEET: Panel[] = [
  ['Runtimes', 'short', 'sum by (state) (~runtimes)', '{{state}}'],
  ['Bridges', 'short', 'count by (reason) (~runtime_condition{condition="BridgeConnected"})', '{{reason}}'],
  ['Time to wake, p90', 's', p90('wake_duration_seconds')],
  ['Requests', 'reqps', rate('route', 'request_duration_seconds_count'), '{{route}}'],
  ['Replies by status', 'reqps', rate('code', 'request_duration_seconds_count'), '{{code}}'],
  ['Latency, p90', 's', p90('request_duration_seconds', 'route'), '{{route}}'],
  ['Access decisions', 'reqps', rate('answer', 'access_decisions_total'), '{{answer}}'],
  ['Open streams and requests', 'short', 'sum by (kind) (~open_exchanges)', '{{kind}}'],
  ['Frame age, p90', 's', p90('frame_age_seconds')],
  ['Unfinished tasks', 'short', 'sum by (phase) (~tasks)', '{{phase}}'],
  ['Tasks finished in the last hour', 'short', hourly('phase', 'tasks_finished_total'), '{{phase}}'],
  ['Wait in the queue, p90', 's', p90('task_queue_wait_seconds')],
  [
    'Cost in the last hour, top 10',
    'currencyUSD',
    `topk(10, ${hourly('runtime', 'task_cost_dollars_total')})`,
    '{{runtime}}',
  ],
  ['Reconcile time, p90', 's', p90('reconcile_duration_seconds', 'kind'), '{{kind}}'],
  ['Reconcile queue', 'short', 'max by (kind) (~work_queue_depth)', '{{kind}}'],
]

const ONE = '{runtime="$runtime"}'
const COLLECTION: Panel[] = [
  [
    'Conditions that hold',
    'bool',
    `max by (condition, reason) (~runtime_condition${ONE})`,
    '{{condition}}: {{reason}}',
  ],
  ['Unfinished tasks', 'short', `max by (phase) (~tasks${ONE})`, '{{phase}}'],
  ['Tasks finished in the last hour', 'short', hourly('phase', `tasks_finished_total${ONE}`), '{{phase}}'],
  ['Tokens in the last hour', 'short', hourly('runtime', `task_tokens_total${ONE}`)],
  ['Cost in the last hour', 'currencyUSD', hourly('runtime', `task_cost_dollars_total${ONE}`)],
  ['Daily budget spent', 'bool', `max(~daily_budget_spent${ONE})`],
]

const withPrefix = (query: string): string => query.replaceAll('~', 'archivebox_agent_')

function dashboard(name: string, panels: Panel[], ...variables: object[]): object {
  return {
    uid: `archivebox-agent-${name}`,
    title: `ArchiveBox agent: ${name}`,
    tags: ['archivebox-agent'],
    schemaVersion: 39,
    time: { from: 'now-6h', to: 'now' },
    refresh: '1m',
    templating: { list: [{ name: 'datasource', type: 'datasource', query: 'prometheus' }, ...variables] },
    panels: panels.map(([title, unit, query, legend], index) => ({
      id: index + 1,
      type: 'timeseries',
      title,
      datasource: DATASOURCE,
      gridPos: { x: (index % COLUMNS) * 8, y: Math.floor(index / COLUMNS) * 8, w: 8, h: 8 },
      fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
      targets: [{ refId: 'A', expr: withPrefix(query), legendFormat: legend ?? title }],
    })),
  }
}

const runtime = {
  name: 'runtime',
  type: 'query',
  datasource: DATASOURCE,
  query: withPrefix('label_values(~runtime_condition, runtime)'),
  refresh: 2,
  sort: 1,
}

/** By path in the chart. */
export const dashboards = {
  'files/dashboards/archivebox-agent-fleet.json': dashboard('fleet', FLEET),
  'files/dashboards/archivebox-agent-collection.json': dashboard('collection', COLLECTION, runtime),
}
