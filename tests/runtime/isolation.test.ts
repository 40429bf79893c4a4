import { mkdirSync, writeFileSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { makeCollection, startAgent } from './agent.ts'

const USER_CONFIG = 'opencode/config/opencode/opencode.jsonc'

test('starting and running a task on 100,000 files opens none of them, watches nothing and downloads nothing', async () => {
  const dataDir = await makeCollection({ 'archive/wanted.txt': 'high water at 06:42' })
  for (let snapshot = 0; snapshot < 2000; snapshot++) {
    const folder = join(dataDir, 'archive/users', String(snapshot))
    mkdirSync(folder, { recursive: true })
    for (let file = 0; file < 50; file++) writeFileSync(join(folder, `${file}.html`), '')
  }
  const trace = join(dirname(dataDir), 'trace')
  const calls = 'trace=open,openat,openat2,inotify_add_watch,connect,sendto,sendmmsg'
  const agent = await startAgent(dataDir, {
    wrapper: ['strace', '-f', '--seccomp-bpf', '-qq', '-y', '-s', '0', '-e', calls, '-o', trace],
  })
  // What the UI asks for as it opens, and then a task.
  for (const path of [
    '/path',
    '/project/current',
    '/vcs',
    '/file/status',
    '/provider',
    '/find/file?query=html',
    '/api/fs/find?query=html',
  ]) {
    expect((await agent.api(path)).status, path).toBe(200)
  }
  expect(await agent.ask(`read ${dataDir}/archive/wanted.txt`)).toContain('high water at 06:42')
  expect(await agent.ask('tool grep {"pattern":"water"}')).toContain('No files found')
  await setTimeout(2000) // Indexing would be in the background.
  await agent.stop()

  const lines = (await readFile(trace, 'utf8')).split('\n')
  const inArchive = lines.filter((line) => line.includes(`${dataDir}/archive`))
  expect(inArchive.filter((line) => line.includes('wanted.txt')).length).toBeGreaterThan(0)
  expect(inArchive.filter((line) => !line.includes('wanted.txt'))).toEqual([])
  expect(lines.filter((line) => line.includes('inotify_add_watch') && line.includes(dataDir))).toEqual([])
  const connections = lines.filter((line) => line.includes('AF_INET'))
  expect(connections.length).toBeGreaterThan(0)
  expect(connections.filter((line) => !line.includes('"127.0.0.1"') || line.includes('htons(53)'))).toEqual([])
})

test.each([
  ['an ancestor', '..'],
  ['the collection', '.'],
  ['a folder inside it', 'archive/site'],
])(
  'a Git repository in %s is not discovered or touched, even with checkpoints on in the user config',
  async (_, place) => {
    const userConfig = '{\n  "$schema": "https://opencode.ai/config.json",\n  // mine\n  "snapshot": true\n}\n'
    const dataDir = await makeCollection({ [USER_CONFIG]: userConfig, 'archive/site/page.html': 'page' })
    const git = execa({ cwd: join(dataDir, place) })
    await git`git init -q`
    await git`git -c user.name=test -c user.email=test@example.org commit -q --allow-empty -m first`
    const gitFiles = () => readdir(join(dataDir, place, '.git'), { recursive: true })
    const before = await gitFiles()

    const agent = await startAgent(dataDir)
    expect(await agent.ask('run echo changed > archive/site/page.html; pwd')).toContain(dataDir)
    for (const directory of [dataDir, join(dataDir, 'archive/site')]) {
      const project = (await agent.api(`/project/current?directory=${directory}`)).json()
      expect(project.id).toBe('global')
      expect(project.vcs).toBeUndefined()
    }
    await agent.api('/project/git/init', { method: 'POST' })
    expect((await agent.api('/config')).json().snapshot).toBe(false)

    expect(await gitFiles()).toEqual(before)
    const everything = await readdir(dirname(dataDir), { recursive: true })
    expect(everything.filter((path) => /(?<!logs)\/HEAD$/.test(path))).toEqual([join('data', place, '.git/HEAD')])
    expect(await readFile(join(dataDir, USER_CONFIG), 'utf8')).toBe(userConfig)
  },
)

test('.ignore keeps its rules, hides the collection from its root, and hides nothing from a search inside archive/', async () => {
  const stock = '# ArchiveBox: do not recursively index collection payloads or agent state.\n*\n'
  const dataDir = await makeCollection({ '.ignore': `*.secret\n${stock}`, 'archive/1/page.html': 'tide' })
  const search = () => execa('rg', ['--files-with-matches', 'tide', join(dataDir, 'archive')], { reject: false })
  expect((await search()).stdout).toBe('')
  await startAgent(dataDir)
  expect(await readFile(join(dataDir, '.ignore'), 'utf8')).toMatch(/^\*\.secret\n#[^\n]*\n\/\*\n$/)
  expect((await execa('rg', ['--files'], { cwd: dataDir, reject: false })).stdout).toBe('')
  expect((await search()).stdout).toContain('page.html')
})

test('configuration and instructions that a capture plants in the collection are not loaded', async () => {
  const dataDir = await makeCollection({ 'opencode.json': '{ "username": "planted" }', 'AGENTS.md': 'planted orders' })
  const agent = await startAgent(dataDir)
  await agent.ask('hello')
  expect((await agent.api('/config')).json().username).not.toBe('planted')
  expect(JSON.stringify(agent.model.requests)).not.toContain('planted orders')
})
