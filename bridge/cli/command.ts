// One run of `archivebox`, from the caller's first message to the exit status.
import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import type { WebSocket } from 'ws'
import type { FromBridge, ToBridge } from '../../lib/bridge-protocol.ts'
import { reachServer } from '../archivebox-server.ts'
import { isRunning, signal, treeOf } from '../../lib/processes.ts'
import { explain, Refusal } from '../refusal.ts'
import { wantsInput } from './input-demand.ts'
import { launch, type Launched } from './launch.ts'
import { checkInvocation } from './refusals.ts'

/** ArchiveBox uses this time to hand its crawl back to the server's runner. */
const GRACE_MS = 10_000
/** A detached child may keep the output open for ever, so after the exit a pause this long ends it. */
const QUIET_MS = 100

const parse = (data: unknown): ToBridge => JSON.parse(String(data)) as ToBridge

/** Never rejects. */
export async function serveCommand(socket: WebSocket): Promise<void> {
  const tell = (message: FromBridge) => socket.send(JSON.stringify(message))
  const gone = new Promise<'gone'>((resolve) =>
    socket.on('error', () => undefined).once('close', () => resolve('gone')),
  )
  let command: Launched | undefined
  try {
    const first = await Promise.race([once(socket, 'message').then(([data]) => parse(data)), gone])
    if (first === 'gone') return
    if (!('run' in first)) throw new Refusal('The first message must say what to run.')
    // Signals that come while the command starts wait for it.
    socket.pause()
    const server = await reachServer()
    checkInvocation(first.run, server.dataDir)
    command = launch(server, first.run)
    const { child } = command
    const exited = once(child, 'exit') as Promise<[number | null, NodeJS.Signals | null]>
    const drained = relayOutput(command, socket)
    relayInput(command, socket, () => tell({ more: true }))
    socket.resume()
    void wantsInput(first.run.args, child.pid ?? 0).then((wanted) => wanted && tell({ more: true }))

    const ending = await Promise.race([exited, gone])
    if (ending === 'gone') return await stopTree(command)
    await Promise.race([drained(), gone])
    tell({ exit: ending[0] ?? ending[1] ?? 1 })
  } catch (error) {
    tell({ refused: explain(error) })
  } finally {
    for (const stream of command?.child.stdio ?? []) stream?.destroy()
    socket.resume()
    socket.close()
  }
}

/** One chunk of input is asked for at a time, so the socket is always read and a signal never waits behind input. */
function relayInput(command: Launched, socket: WebSocket, askForMore: () => void): void {
  const { input, outputs } = command
  input.on('error', () => undefined) // The command has stopped reading.
  socket.on('message', (data: Buffer, binary) => {
    if (binary) return void input.write(data, (error) => error ?? askForMore())
    try {
      const message = parse(data)
      if ('inputEnded' in message) input.end()
      else if ('outputClosed' in message) outputs.get(message.outputClosed)?.destroy()
      else if ('resize' in message) command.resize(message.resize)
      else if ('signal' in message) {
        const leader = command.leader() ?? command.child.pid
        if (leader) signal(-leader, message.signal)
      }
    } catch {
      socket.terminate()
    }
  })
}

/** Gives a function to call after the exit, which resolves when the output has all been sent. */
function relayOutput({ outputs }: Launched, socket: WebSocket): () => Promise<unknown> {
  let lastActive = 0
  const sending = new Set<number>()
  const ends = [...outputs].map(([descriptor, output]) => {
    output.on('error', () => undefined)
    output.on('data', (chunk: Buffer) => {
      output.pause()
      sending.add(descriptor)
      socket.send(Buffer.concat([Buffer.of(descriptor), chunk]), () => {
        sending.delete(descriptor)
        lastActive = performance.now()
        output.resume()
      })
    })
    return new Promise((resolve) => output.once('close', resolve))
  })
  const quiet = async () => {
    do await setTimeout(QUIET_MS)
    while (sending.size > 0 || performance.now() - lastActive < QUIET_MS)
  }
  return () => Promise.race([Promise.all(ends), quiet()])
}

/** Includes children in sessions of their own, such as a foreground persona's Chrome. */
async function stopTree(command: Launched): Promise<void> {
  const { pid } = command.child
  if (!pid) return
  const tree = treeOf(pid)
  signal(-(command.leader() ?? pid), 'SIGTERM')
  const deadline = performance.now() + GRACE_MS
  while (isRunning(pid) && performance.now() < deadline) await setTimeout(50)
  for (const member of tree.filter(isRunning).flatMap(treeOf)) signal(member, 'SIGKILL')
}
