import { describe, expect, onTestFinished, test } from 'vitest'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { admin, annex, inAgent, library, processesIn, read } from './bed.ts'
import { expectShownCommandsToWork } from './shown-commands.ts'

/** Runs Python through `archivebox manage shell`, which prints nothing of its own. */
const python = (code) => `archivebox manage shell -v0 -c '${code}'`
const running = async (collection, word) => (await processesIn(collection)).filter((line) => line.includes(word))
const onlyRunner = [expect.stringContaining('run --daemon')]

describe.each([library, annex])('$name', (collection) => {
  test('arguments, working directory, both outputs and the exit status come through', async () => {
    const script = python(
      'import os, sys; print(os.getcwd(), repr("a  $b \\"é")); print("oops", file=sys.stderr); sys.exit(7)',
    )
    expect(await inAgent(collection, `${script} 2>/tmp/errors; echo $?; tail -1 /tmp/errors`)).toBe(
      `/data 'a  $b "é'\n7\noops`,
    )
  })

  test("a capture goes to the server's runner, and no second one is left", async () => {
    const url = `${FIXTURES_ORIGIN}/cli-${Date.now()}.html`
    const listed = await inAgent(
      collection,
      `echo ${url} | archivebox add --plugins=title,wget >&2 && archivebox snapshot list --url__icontains=${url} | jq -r .status`,
    )
    expect(listed).toBe('sealed')
    await expect.poll(() => running(collection, 'archivebox run')).toEqual(onlyRunner)
    expect(await running(collection, 'supervisord --configuration')).toHaveLength(1)
  })
})

test('every command that the instructions show works', () => expectShownCommandsToWork(library))

test("it has ArchiveBox's environment and none of the agent's", async () => {
  const env = await inAgent(
    library,
    `MINE=1 PYTHONPATH=/tmp ${python('import os, json; print(json.dumps(dict(os.environ)))')}`,
  ).then(JSON.parse)
  expect(env).toMatchObject({ HOME: '/home/archivebox', BASE_URL: expect.stringContaining('library.localhost') })
  expect(Object.keys(env).filter((name) => /^(MINE|GIT_DIR|XDG_|ARCHIVEBOX_AGENT)/.test(name))).toEqual([])
  expect(env.PYTHONPATH).not.toBe('/tmp')
})

test('binary data streams through in both directions, and a reader that leaves ends the command', async () => {
  const copy = python('import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)')
  expect(
    await inAgent(
      library,
      `head -c 30000000 /dev/urandom >/tmp/in; cat /tmp/in | ${copy} | (sleep 2; cmp - /tmp/in); echo $?`,
    ),
  ).toBe('0')
  expect(await inAgent(library, `${python('while True: print("y")')} 2>/dev/null | head -1`)).toBe('y')
})

test('output arrives while the command still runs, and a signal reaches it', async () => {
  const script = python(
    'import signal, sys, time; signal.signal(signal.SIGUSR1, lambda *_: sys.exit(5)); print("up", flush=True); time.sleep(99)',
  )
  expect(
    await inAgent(
      library,
      `rm -f /tmp/out; ${script} >/tmp/out & until grep -qs up /tmp/out; do sleep 0.1; done; kill -USR1 $!; wait $!; echo $?`,
    ),
  ).toBe('5')
  expect(await inAgent(library, `${python('import os; os.kill(os.getpid(), 9)')}; echo $?`)).toBe('137')
})

test('a command that does not read its input leaves it for the next', async () => {
  const loop = 'printf "ONLY_NEW\\nTIMEOUT\\n" | while read -r key; do archivebox config --get "$key"; done'
  expect(await inAgent(library, loop)).toMatch(/ONLY_NEW[^]*TIMEOUT/)
})

test('a killed caller leaves nothing running, not even a stubborn child in a session of its own', async () => {
  const script = python(
    'import subprocess; subprocess.run(["setsid", "sh", "-c", "trap \\"\\" TERM; echo up; exec sleep 4321"])',
  )
  await inAgent(
    library,
    `rm -f /tmp/out; ${script} >/tmp/out & until grep -qs up /tmp/out; do sleep 0.1; done; kill -KILL $!`,
  )
  await expect.poll(() => running(library, '4321')).toEqual([])
})

test('a persona opened in the background outlives the call', async () => {
  const { browser_pid } = JSON.parse(await inAgent(library, 'archivebox persona open Lasting --headless --background'))
  onTestFinished(() => library.exec('kill', String(browser_pid)))
  const { browsers } = JSON.parse(await inAgent(library, 'sleep 2; abx-agent context'))
  expect(browsers).toMatchObject([{ pid: browser_pid, sources: [{ persona: 'Lasting' }] }])
})

test('a resized terminal resizes the command, and a dragged one ends at its last size', async () => {
  const user = await admin(library)
  const { id } = (await user.api('/pty', { json: {} })).json()
  const { socket, messages } = await user.socket(`/pty/${id}/connect`)
  onTestFinished(() => socket.close())
  const resize = (rows, cols) => user.api(`/pty/${id}`, { method: 'PUT', json: { size: { rows, cols } } })
  const code =
    'import os, signal; signal.signal(signal.SIGWINCH, lambda *_: 0); print("wait" + "ing"); signal.pause(); print("size", *os.get_terminal_size())'
  socket.send(`${python(code)}\r`)
  await expect.poll(() => messages.join('')).toContain('waiting')
  await resize(17, 71)
  await expect.poll(() => messages.join('')).toContain('size 71 17')

  socket.send(
    `${python('import os, time; [(print("now", *os.get_terminal_size()), time.sleep(0.2)) for _ in range(200)]')}\r`,
  )
  await expect.poll(() => messages.join('')).toContain('now 71 17')
  for (let rows = 20; rows <= 60; rows++) await resize(rows, 100)
  await expect.poll(() => messages.join('')).toMatch(/(now 100 60\s+){3}$/)
  socket.send('\x03')
})

test.each([
  ['touch /tmp/mine.txt; archivebox add /tmp/mine.txt', "/tmp/mine.txt exists only in the agent's pod"],
  [
    'touch /tmp/chrome; archivebox persona create --browser-binary=/tmp/chrome A',
    "/tmp/chrome exists only in the agent's pod",
  ],
  ['archivebox add <(echo a)', "/dev/fd/63 exists only in the agent's pod"],
  ['mkdir -p /tmp/work; cd /tmp/work; archivebox list', 'Run it from /data'],
  ['archivebox server', 'already running'],
])('`%s` is refused with a reason', async (command, reason) => {
  const output = await inAgent(library, `${command} 2>&1; echo $?`)
  expect(output).toContain(reason)
  expect(output).toMatch(/\n69$/)
})

test('in the terminal it has a terminal: prompts, size, Ctrl-C and pipes all work', async () => {
  const { socket, messages } = await (await admin(library)).terminal()
  onTestFinished(() => socket.close())
  const shows = (text) => expect.poll(() => messages.join('')).toContain(text)
  const ttys = 'print("ttys", *[int(os.isatty(n)) for n in range(3)])'
  socket.send(
    `stty rows 31 cols 113; ${python(`import os; ${ttys}; print("size", *os.get_terminal_size()); print("got", input("na" + "me? ").upper())`)}\r`,
  )
  for (const text of ['ttys 1 1 1', 'size 113 31', 'name? ']) await shows(text)
  socket.send('tidx\x7fe\r')
  await shows('got TIDE')
  await expect.poll(() => messages.join('')).toMatch(/\$ $/)

  socket.send(`${python(`import os; ${ttys}`)} | tr t T\r`)
  await shows('TTys 1 0 1')
  socket.send(`${python('import time; print("wait" + "ing"); time.sleep(99)')}\r`)
  await shows('waiting')
  socket.send('\x03')
  socket.send('echo status-$?\r')
  await shows('status-130')
})

test("the bridge answers its own runtime, and not another's or a stranger", async () => {
  const { token } = JSON.parse(await inAgent(annex, 'cat /tmp/archivebox-agent-bridge.json'))
  const statusWith = (bearer) =>
    inAgent(
      library,
      `curl -so /dev/null -w '%{http_code}' -H "Authorization: Bearer ${bearer}" library-agent-bridge:4098/context`,
    )
  expect([
    await statusWith('$(jq -r .token /tmp/archivebox-agent-bridge.json)'),
    await statusWith(token),
    await statusWith(''),
  ]).toEqual(['200', '401', '401'])
  const borrowed = `jq '.token = "${token}"' /tmp/archivebox-agent-bridge.json >/tmp/other.json; ABX_AGENT_BRIDGE_FILE=/tmp/other.json archivebox version 2>&1; true`
  expect(await inAgent(library, borrowed)).toContain('401')
})

test.each([
  [library, '0.9.74rc408'],
  [annex, '0.9.73'],
])("the status has ArchiveBox's version (%#)", async ({ name }, version) => {
  expect((await read(name, 'agentruntime', name)).status.archivebox.version).toBe(version)
})
