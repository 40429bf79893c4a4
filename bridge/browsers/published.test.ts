import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { sha256 } from '../../lib/credentials.ts'
import { liveFolders, publishedBrowser } from './published.ts'

test("only a live owner's whole, connected file in its own folder counts", () => {
  const tmpDir = mkdtempSync(join(tmpdir(), 'published-'))
  onTestFinished(() => rmSync(tmpDir, { recursive: true }))
  const fileOf = (url) => {
    const folder = join(tmpDir, 'chrome_browser', sha256(url))
    mkdirSync(folder, { recursive: true })
    return join(folder, 'tabs.json')
  }
  const state = (cdp_url, fields) =>
    JSON.stringify({ cdp_url, connected: true, owner_pid: process.pid, session_dir: '/s', tabs: [], ...fields })
  writeFileSync(fileOf('live'), state('live'))
  writeFileSync(fileOf('dead'), state('dead', { owner_pid: spawnSync('true').pid }))
  writeFileSync(fileOf('closed'), state('closed', { connected: false }))
  writeFileSync(fileOf('half'), state('half').slice(0, 30))
  writeFileSync(fileOf('huge'), state('huge', { tabs: ['x'.repeat(5 << 20)] }))
  writeFileSync(fileOf('moved'), state('elsewhere'))
  execFileSync('mkfifo', [fileOf('pipe')])
  expect(liveFolders(tmpDir).flatMap((folder) => publishedBrowser(folder) ?? [])).toMatchObject([
    { cdp_url: 'live', id: sha256('live').slice(0, 16) },
  ])
})
