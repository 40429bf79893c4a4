import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { AGENT_PAGE } from '../lib/routes.ts'
import { launchBrowser, openCodeIn } from '../testbed/browser.ts'
import { WITH_DIRECT } from './sides.ts'
import { median, medianOf, requestsPerSecond, timed } from './timing.ts'
import { tokenDelay } from './tokens.ts'

async function entryScript(side) {
  const path = /type="module"[^>]* src="([^"]+)"/.exec((await side.user.api('/')).text)[1]
  return requestsPerSecond(side, path, 16)
}

async function terminalEcho({ user }) {
  const { socket } = await user.terminal()
  await setTimeout(1000)
  const began = performance.now()
  for (let key = 0; key < 50; key++) {
    socket.send('x')
    await once(socket, 'message')
  }
  socket.send('\x03exit\r')
  return (performance.now() - began) / 50
}

async function firstVisit({ user, origin }) {
  await user.ask('run echo ready-$((1+1))')
  const browser = await launchBrowser()
  const page = await browser.newPage()
  await page.context().addCookies([...user.cookies].map(([name, value]) => ({ name, value, url: origin })))
  await page.addInitScript(() => localStorage.setItem('archivebox.opencode.agentWelcomeDismissed.v1', '1'))
  const devTools = await page.context().newCDPSession(page)
  await devTools.send('Network.enable')
  await devTools.send('Network.emulateNetworkConditions', {
    offline: false,
    latency: 30,
    downloadThroughput: 1.25e6,
    uploadThroughput: 1.25e6,
  })
  const began = performance.now()
  await page.goto(origin + AGENT_PAGE, { waitUntil: 'commit' })
  // Polled by hand, since the locators' own waits back off to half a second.
  while ((await openCodeIn(page).getByText('ready-2').count()) === 0) await setTimeout(20)
  const elapsed = performance.now() - began
  await browser.close()
  return elapsed
}

const statusRate = (side, connections) => requestsPerSecond(side, `${side.mount}/session/status`, connections)
const timeSnapshotList = ({ user }) => timed(() => user.request('/admin/core/snapshot/'))
const snapshotList = (side) => medianOf(40, () => timeSnapshotList(side))
const LOAD_MS = 3000

async function pagesUnderLoad(side) {
  const quiet = await snapshotList(side.own)
  const replies = []
  let failed = 0
  const ask = () => timed(() => side.user.api('/session/status')).catch(() => failed++)
  const timer = setInterval(() => replies.push(ask(), ask()), 10)
  // For a fixed time: that rate can be more than stock takes, and its backlog then only grows.
  const over = setTimeout(LOAD_MS).then(() => clearInterval(timer))
  const times = []
  for (const end = performance.now() + LOAD_MS; performance.now() < end;) times.push(await timeSnapshotList(side.own))
  await over
  await Promise.all(replies)
  return {
    ', quiet': quiet,
    ', beside 200 agent requests a second': median(times),
    ': agent requests that failed|': failed,
  }
}

/** What each of the stock plugin's requests costs ArchiveBox on the adopted way, with the library that it uses. */
async function adoptedConnection({ collection }) {
  const script = `
import os, socket, time, requests
name = os.environ['OPENCODE_HOST']
for host in (name, socket.gethostbyname(name)):
    began = time.time()
    for _ in range(500): requests.get(f'http://{host}:4096/global/health').raise_for_status()
    print((time.time() - began) * 2)`
  const [byName, byAddress] = (await collection.exec('python', '-c', script)).split('\n').map(Number)
  return { ', by name': byName, ', by address': byAddress }
}

export const FORWARDING_MEASURES = [
  { name: 'API requests, 16 connections', unit: 'req/s', ...WITH_DIRECT, measure: (side) => statusRate(side, 16) },
  { name: 'One API request', unit: 'ms', ...WITH_DIRECT, measure: async (side) => 1000 / (await statusRate(side, 1)) },
  { name: 'Entry script, 16 connections', unit: 'req/s', measure: entryScript },
  { name: 'First visit to a readable session', unit: 'ms', measure: firstVisit },
  {
    name: 'Model token to client, p90, 200 streams',
    unit: 'ms',
    rounds: 5,
    ...WITH_DIRECT,
    measure: (side) => tokenDelay(side, 200),
  },
  {
    name: 'Model token to client, p90, one stream',
    unit: 'ms',
    ...WITH_DIRECT,
    measure: (side) => tokenDelay(side, 1),
  },
  { name: 'Terminal echo', unit: 'ms', ...WITH_DIRECT, measure: terminalEcho },
  { name: "ArchiveBox's snapshot list", unit: 'ms', measure: pagesUnderLoad },
  { name: 'The same list through the front door', unit: 'ms', measure: snapshotList },
  { name: 'Adopted way: API requests', unit: 'req/s', measure: (side) => statusRate(side.own, 16) },
  { name: 'Adopted way: a request on a new connection', unit: 'ms', on: ['ours'], measure: adoptedConnection },
]
