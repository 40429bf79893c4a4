import { expect, test } from 'vitest'
import { mayChange, mayOpenWebSocket } from './origin-rule.ts'

const host = 'archive.test:8443'

test.each([
  [{ origin: `https://${host}` }, true],
  [{ origin: 'HTTPS://Archive.Test:8443' }, true],
  [{ referer: `http://${host}/admin/agent/` }, true],
  [{ 'sec-fetch-site': 'same-origin' }, true],
  [{ 'sec-fetch-site': 'none' }, true],
  [{}, false],
  [{ 'sec-fetch-site': 'cross-site' }, false],
  [{ origin: 'null', referer: `https://${host}/` }, false],
  [{ origin: 'https://archive.test' }, false],
  [{ origin: `https://snap-1.${host}`, 'sec-fetch-site': 'same-site' }, false],
  [{ referer: `https://${host}@other.test/` }, false],
  [{ referer: `https://other.test/https://${host}` }, false],
  [{ origin: `ftp://${host}` }, false],
])('a write with %j is allowed: %s', (headers, allowed) => {
  expect(mayChange('POST', { host, ...headers })).toBe(allowed)
  expect(mayChange('GET', { host, ...headers })).toBe(true)
})

test('a WebSocket needs Origin itself', () => {
  expect(mayOpenWebSocket({ host, origin: `https://${host}` })).toBe(true)
  expect(mayOpenWebSocket({ host, referer: `https://${host}/`, 'sec-fetch-site': 'same-origin' })).toBe(false)
})
