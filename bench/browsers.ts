import { readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'
import { BROWSER_ROUTES } from '../lib/routes.ts'
import { FIXTURES_ORIGIN } from '../testbed/fixtures.ts'
import { watchPreview } from '../tests/support/preview.ts'
import { median, requestsPerSecond } from './timing.ts'

const LIST = `${BROWSER_ROUTES}/list`
const browserOf = async ({ user }) => (await user.request(LIST)).json().browsers[0]

async function openTabs(side, page, count) {
  await side.collection.exec('archivebox', 'persona', 'open', 'Bench', '--headless', '--background')
  const { id, cdp_url } = await browserOf(side)
  const devTools = (action) =>
    side.collection.exec('curl', '-sX', 'PUT', `http://${new URL(cdp_url).host}/json/${action}`)
  const tabs = []
  while (tabs.length < count) {
    const target = JSON.parse(await devTools(`new?${FIXTURES_ORIGIN}/${page}-${tabs.length}.html`)).id
    tabs.push({ query: `id=${id}&target=${target}`, close: () => devTools(`close/${target}`) })
  }
  await setTimeout(2000)
  return tabs
}

async function closeBrowser(side) {
  await side.collection.exec('kill', String((await browserOf(side)).pid))
  await setTimeout(3000)
}

/** A moving tab is open only while it is measured, since it keeps a core busy. */
async function frameAge(side, viewerCount) {
  const [tab] = await openTabs(side, 'moving', 1)
  const viewers = await Promise.all(
    Array.from({ length: viewerCount }, () => watchPreview(side.port, side.user, tab.query)),
  )
  await setTimeout(7000)
  for (const viewer of viewers) viewer.leave()
  await tab.close()
  return median(
    viewers.flatMap((viewer) =>
      viewer
        .frames()
        .slice(5)
        .map(({ arrived, captured_at }) => arrived - captured_at),
    ),
  )
}

/** Of the programs that serve the panel, and not of Chrome or its owner: ArchiveBox's web server, and for ours the gateways and the bridge too. */
async function footprint({ collection, kubectl }, during) {
  const { metadata } = (await kubectl.read(collection.name, 'pods', '--selector=app')).items[0]
  const find = async (pattern) =>
    (await execa('pgrep', ['-f', pattern], { reject: false })).stdout.split('\n').filter(Boolean)
  const inPod = (await find('uvicorn|^node .*bridge[.]mjs')).filter((pid) =>
    readFileSync(`/proc/${pid}/cgroup`, 'utf8').includes(metadata.uid),
  )
  const pids = [...inPod, ...(collection.name === 'library' ? await find('^node gateway.js') : [])]
  const total = (file, read) => pids.reduce((sum, pid) => sum + read(readFileSync(`/proc/${pid}/${file}`, 'utf8')), 0)
  const ticks = () =>
    total('stat', (text) =>
      text
        .split(') ')[1]
        .split(' ')
        .slice(11, 13)
        .reduce((sum, field) => sum + Number(field), 0),
    )
  const [before, began] = [ticks(), performance.now()]
  await during()
  return {
    cpu: ((ticks() - before) * 1000) / (performance.now() - began),
    memory: total('status', (text) => /VmRSS:\s*(\d+)/.exec(text)[1] / 1024),
  }
}

async function panelCost(side) {
  const idle = () => setTimeout(10_000)
  const polling = async () => {
    for (let second = 0; second < 10; second++) await Promise.all([side.user.request(LIST), setTimeout(1000)])
  }
  const [tab] = await openTabs(side, 'moving', 1)
  const phases = { closed: await footprint(side, idle), 'inventory open': await footprint(side, polling) }
  const viewer = await watchPreview(side.port, side.user, tab.query)
  phases.streaming = await footprint(side, polling)
  viewer.leave()
  phases.disconnected = await footprint(side, idle)
  await tab.close()
  return Object.fromEntries(
    Object.entries(phases).flatMap(([phase, { cpu, memory }]) => [
      [` ${phase}: CPU|%`, cpu],
      [` ${phase}: memory|MB`, memory],
    ]),
  )
}

const withTabs = (count) => ({ before: (side) => openTabs(side, 'still', count), after: closeBrowser })

export const BROWSER_MEASURES = [
  { name: 'Browser inventory', unit: 'req/s', ...withTabs(2), measure: (side) => requestsPerSecond(side, LIST, 16) },
  { name: 'Frame age', unit: 'ms', after: closeBrowser, measure: (side) => frameAge(side, 1) },
  {
    name: '50 tabs',
    rounds: 1,
    ...withTabs(49),
    measure: async (side) => ({
      ': inventory|req/s': await requestsPerSecond(side, LIST, 16),
      ', 20 viewers: frame age|ms': await frameAge(side, 20),
    }),
  },
  { name: 'Panel', rounds: 1, after: closeBrowser, measure: panelCost },
]
