import * as fc from 'fast-check'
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

test('a write or a WebSocket passes only from a URL in which a browser would find this very host', () => {
  const noise = fc.constantFrom(
    'other.test',
    host,
    'archive.test',
    '@',
    '.',
    ':',
    '/',
    '\\',
    '#',
    '?',
    '%2f',
    '0',
    ' ',
    '\t',
    ',',
  )
  const around = fc.string({ unit: noise, maxLength: 2 })
  const schemes = fc.constantFrom('https://', 'http://', 'HTTPS://', 'https:', '//', 'blob:https://', 'ws://')
  const urls = fc.tuple(schemes, around, fc.mixedCase(fc.constant(host)), around).map((parts) => parts.join(''))
  const sites = fc.constantFrom('same-origin', 'same-site', 'cross-site', undefined)
  const outcomes = new Set()
  const property = fc.property(urls, fc.constantFrom('origin', 'referer'), sites, (url, name, site) => {
    const headers = { host, [name]: url, 'sec-fetch-site': site, 'x-forwarded-host': URL.parse(url)?.host }
    const passes = mayChange('POST', headers) || mayOpenWebSocket(headers)
    outcomes.add(passes)
    if (passes) expect(new URL(url).host).toBe(host)
  })
  fc.assert(property, { seed: 1, numRuns: 5000 })
  expect(outcomes.size).toBe(2)
})
