import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { AGENT_PAGE, MOUNT } from '../lib/routes.ts'
import { launchBrowser, openCodeIn } from '../testbed/browser.ts'
import { addMillionSnapshots, commandTime, LARGE_OUTPUT } from './commands.ts'

async function requestsPerSecond({ user, address, onNode }, path, connections) {
  const headers = Object.entries(user.headers({ 'accept-encoding': 'gzip, br' })).flatMap(([name, value]) => [
    '-H',
    `${name.replace('host', 'Host')}: ${value}`,
  ])
  // wrk adds a Host of its own unless it is given one in that spelling, and counts a redirect as a success.
  if ((await user.request(path)).status !== 200) throw new Error(`${path} is not served.`)
  const { stdout } = await onNode('wrk', '-t1', `-c${connections}`, '-d5s', '--timeout=10s', ...headers, address + path)
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(stdout)
  return Number(/Requests\/sec:\s*(\S+)/.exec(stdout)[1])
}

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

const STATUS = `${MOUNT}/session/status`

export const MEASURES = [
  { name: 'API requests, 16 connections', unit: 'req/s', measure: (side) => requestsPerSecond(side, STATUS, 16) },
  { name: 'One API request', unit: 'ms', measure: async (side) => 1000 / (await requestsPerSecond(side, STATUS, 1)) },
  { name: 'Entry script, 16 connections', unit: 'req/s', measure: entryScript },
  { name: 'Agent page, 16 connections', unit: 'req/s', measure: (side) => requestsPerSecond(side, AGENT_PAGE, 16) },
  { name: 'Terminal echo', unit: 'ms', measure: terminalEcho },
  { name: 'First visit to a readable session', unit: 'ms', measure: firstVisit },
  { name: 'CLI: `archivebox --version`', unit: 'ms', measure: (side) => commandTime(side, 'archivebox --version', 10) },
  { name: 'CLI: 100 MB of output', unit: 'ms', measure: (side) => commandTime(side, LARGE_OUTPUT, 2) },
  { name: 'Context', unit: 'ms', measure: (side) => commandTime(side, side.context) },
  {
    name: 'Context, a million snapshots',
    unit: 'ms',
    before: addMillionSnapshots,
    measure: (side) => commandTime(side, side.context, 2),
  },
]
