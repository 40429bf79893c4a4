// The stock plugin's command is the oracle. The earlier release has none, so there its own models are.
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { RELEASES } from '../../testbed/archivebox.ts'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { admin, annex, inAgent, library, ownCollection } from './bed.ts'
import { POSTGRES_IMAGE } from './collections.ts'

const DATABASE_PASSWORD = 'semi;colon #hash "quote"'
const postgres = ownCollection(RELEASES.current, {
  labelled: true,
  env: { ARCHIVEBOX_DATABASE_ENGINE: 'postgres', ARCHIVEBOX_DATABASE_PASSWORD: DATABASE_PASSWORD, ONLY_NEW: 'false' },
  // As root and past the entrypoint, so that ArchiveBox changes user by itself and cannot be looked into.
  container: { command: ['archivebox', 'server', '--init', '0.0.0.0:5797'] },
  pod: {
    initContainers: [
      {
        name: 'database',
        image: POSTGRES_IMAGE,
        restartPolicy: 'Always',
        env: [
          { name: 'POSTGRES_USER', value: 'archivebox' },
          { name: 'POSTGRES_PASSWORD', value: DATABASE_PASSWORD },
        ],
        startupProbe: { tcpSocket: { port: 5432 }, periodSeconds: 1, failureThreshold: 120 },
      },
    ],
  },
})

const FIRST_LINES = [
  'https://Example.ORG/a',
  'https://example.org:443/',
  '# a note\r\n\r\n  http://user:p@ss@münchen.de:8080/x\nhttp://second.test',
  '{"url": " https://json.test/a "}',
  '{"title": "no url"}\nhttp://[::1]:81/',
  'http://bad.test:port/',
  'file:///etc/hosts',
  'data:text/html,hi',
  'just words',
  '"https://quoted.test"',
  '',
  `${'# padding\n'.repeat(1000)}https://late.test/`,
]

const shell = (collection, code) => collection.exec('archivebox', 'manage', 'shell', '-v0', '-c', code)

/** The rows are due in the far future, so that the runner leaves them alone. */
async function seed(collection) {
  await shell(
    collection,
    `
import json, datetime
from django.contrib.auth import get_user_model
from archivebox.core.models import Snapshot
from archivebox.crawls.models import Crawl
from archivebox.personas.models import Persona
later = datetime.datetime(2999, 1, 1, tzinfo=datetime.UTC)
persona, _ = Persona.objects.get_or_create(name='Seeded')
user = get_user_model().objects.first()
for index, urls in enumerate(json.loads(${JSON.stringify(JSON.stringify(FIRST_LINES))})):
    [crawl] = Crawl.objects.bulk_create([Crawl(urls=urls, label=f'seeded é {index}', created_by=user, retry_at=later,
        status='paused' if index < 2 else 'queued', persona=persona if index % 2 else None)])
    Snapshot.objects.bulk_create([Snapshot(url=f'http://seeded.test/{n}', timestamp=f'1{index:03}.{n}', crawl=crawl, retry_at=later,
        status=['queued', 'sealed'][n % 2]) for n in range(index)])`,
  )
  onTestFinished(
    () =>
      shell(
        collection,
        "from archivebox.crawls.models import Crawl; Crawl.objects.filter(label__startswith='seeded').delete()",
      ),
    60_000,
  )
}

const ours = async (collection, options = '') => JSON.parse(await inAgent(collection, `abx-agent context ${options}`))
const stock = async (collection, options = '') =>
  JSON.parse(await collection.exec('sh', '-c', `python -m abx_plugins.plugins.opencode.archivebox.context ${options}`))

/** Tried again if the collection changes between the two commands. */
function expectSameAsStock(collection, options) {
  return vi.waitFor(async () => {
    const [expected, { performance_unknown, ...actual }] = [
      await stock(collection, options),
      await ours(collection, options),
    ]
    const observed_at = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6}\+00:00$/)
    expect(actual).toEqual({ ...expected, observed_at, ...(performance_unknown && { performance: null }) })
    expect(Object.keys(actual)).toEqual(Object.keys(expected))
    return actual
  }, 20_000)
}

beforeAll(async () => {
  await postgres.start()
  await postgres.addAgent({})
  await postgres.agentReady()
})

describe.each([
  ['SQLite', library],
  ['PostgreSQL', postgres],
])('on %s', (_, collection) => {
  test("the bridge knows a snapshot and a key's owner as the models do", async () => {
    await seed(collection)
    const code = `
import hashlib, json
from django.contrib.auth import get_user_model
from archivebox.api.models import APIToken
from archivebox.core.models import Snapshot, Tag
snapshot = Snapshot.objects.filter(url='http://seeded.test/0').first()
snapshot.tags.add(Tag.objects.get_or_create(name='marée')[0])
key = APIToken.objects.create(created_by=get_user_model().objects.get_or_create(username='keeper')[0]).token
print(json.dumps([snapshot.id.hex, snapshot.crawl_id.hex, hashlib.sha256(key.encode()).hexdigest()]))`
    const [id, crawl, digest] = JSON.parse((await shell(collection, code)).split('\n').at(-1))
    const { origin, token } = JSON.parse(await inAgent(collection, 'cat /tmp/archivebox-agent-bridge.json'))
    const lookUp = async (query) =>
      JSON.parse(await inAgent(collection, `curl -s --oauth2-bearer ${token} '${origin}/snapshot?${query}'`))
    const { snapshot, keyOwner } = await lookUp(`id=${id}&key=${digest}`)
    expect([keyOwner, snapshot.url, snapshot.tags, snapshot.crawl_id.replaceAll('-', '')]).toEqual([
      'keeper',
      'http://seeded.test/0',
      ['marée'],
      crawl,
    ])
    expect(await lookUp(`id=${'f'.repeat(32)}&key=${'0'.repeat(64)}`)).toEqual({ snapshot: null })
  })

  test('it prints what the stock command prints, with a limit for each status', async () => {
    await seed(collection)
    const { crawls, running_processes } = await expectSameAsStock(collection)
    expect([crawls.length, running_processes.length > 0]).toEqual([FIRST_LINES.length, true])
    const limited = await expectSameAsStock(collection, '--limit 2')
    expect(limited.crawls.map(({ status }) => status)).toEqual(['queued', 'queued', 'paused', 'paused'])
    const dashed = crawls[3].id.toUpperCase().replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
    expect((await expectSameAsStock(collection, `--crawl ${dashed}`)).crawls).toEqual([crawls[3]])
  })
})

test("it shows a capture's browser, the selected tab and the progress monitor's sample as the stock command does", async () => {
  await (await admin(library)).request('/progress.json?metrics=1')
  await library.exec('sh', '-c', `echo '{"id": "a", "target_id": "b"}' > /data/opencode/browser.json`)
  await library.exec(
    'archivebox',
    'add',
    '--bg',
    '--plugins=chrome,screenshot',
    `${FIXTURES_ORIGIN}/slow-${Date.now()}.html`,
  )
  await expect
    .poll(async () => JSON.stringify((await ours(library)).browsers), { timeout: 60_000 })
    .toContain('"snapshot"')
  const context = await expectSameAsStock(library)
  expect(context.browsers[0].sources).toContainEqual(
    expect.objectContaining({ crawl: context.crawls[0].id, target_id: expect.any(String) }),
  )
  expect(context).toMatchObject({ selected_browser: { id: 'a' }, performance: { cpu_count: expect.any(Number) } })
  await library.exec('rm', '/data/opencode/browser.json')
  await expect.poll(async () => (await ours(library)).crawls, { timeout: 60_000 }).toEqual([])
})

test('stored configuration outranks the environment', async () => {
  expect((await ours(postgres)).only_new).toBe(false)
  await inAgent(postgres, 'archivebox config --set ONLY_NEW=True')
  expect((await expectSameAsStock(postgres)).only_new).toBe(true)
})

test('on the earlier release it agrees with the models', async () => {
  await seed(annex)
  const expected = await shell(
    annex,
    `
import json
from archivebox.crawls.models import Crawl
print(json.dumps({str(c.id): [str(c.output_dir), c.snapshot_set.count()] for c in Crawl.objects.filter(label__startswith='seeded')}))`,
  )
  const context = await ours(annex)
  const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0)
  expect(
    Object.fromEntries(context.crawls.map(({ id, output_dir, snapshots }) => [id, [output_dir, total(snapshots)]])),
  ).toEqual(JSON.parse(expected))
  expect(context).toMatchObject({
    browsers: [],
    performance: null,
    performance_unknown: expect.any(String),
    only_new: true,
  })
  expect(context.running_processes.map(({ process_type }) => process_type)).toContain('supervisord')
})

test.each([
  ['--limit 0', 'from 1 to 100'],
  ['--limit many', 'from 1 to 100'],
  ["--crawl \"1' OR '1'='1\"", "a crawl's UUID"],
  [`--crawl ${'0'.repeat(32)}`, 'There is no crawl'],
  ['--crwal 1', 'unknown option'],
])('%s is refused with the cause', async (options, cause) => {
  await expect(ours(library, options)).rejects.toThrow(cause)
})

test('on a schema that it does not know, it says so and prints nothing', async () => {
  await shell(
    postgres,
    "from django.db.migrations.recorder import MigrationRecorder as R; R.Migration.objects.create(app='crawls', name='0020_future')",
  )
  expect(await inAgent(postgres, 'abx-agent context 2>/tmp/errors; echo $?; cat /tmp/errors')).toMatch(
    /^1\n.*crawls\.0020_future.* not one that/,
  )
})
