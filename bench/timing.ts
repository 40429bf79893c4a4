import { execa } from 'execa'

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]
export const median = (values) => quantile(values, 0.5)

/** The milliseconds that a request takes, which has to get this status. */
export async function timed(request, status = 200) {
  const began = performance.now()
  const reply = await request()
  if (reply.status !== status)
    throw new Error(`Got status ${reply.status} instead of ${status}: ${reply.text.slice(0, 200)}`)
  return performance.now() - began
}

export async function medianOf(times, step) {
  const values = []
  while (values.length < times) values.push(await step())
  return median(values)
}

export async function requestsPerSecond({ user, address }, path, connections) {
  // wrk adds a Host of its own unless it is given one in that spelling, and counts a redirect as a success.
  const headers = Object.entries(user.headers({ 'accept-encoding': 'gzip, br' })).flatMap(([name, value]) => [
    '-H',
    `${name.replace('host', 'Host')}: ${value}`,
  ])
  await timed(() => user.request(path))
  const { stdout } = await execa('wrk', [
    '-t1',
    `-c${connections}`,
    '-d5s',
    '--timeout=10s',
    ...headers,
    address + path,
  ])
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(stdout)
  return Number(/Requests\/sec:\s*(\S+)/.exec(stdout)[1])
}
