import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Invocation } from '../../lib/bridge-protocol.ts'
import { Refusal } from '../refusal.ts'

export const subcommandOf = (args: string[]): string | undefined => args.find((arg) => !arg.startsWith('-'))

/** Stops the few invocations that would go wrong only because they run in another pod than their caller. */
export function checkInvocation({ args, cwd, localPaths }: Invocation, dataDir: string): void {
  if (subcommandOf(args) === 'server' && !args.includes('--help')) {
    throw new Refusal("ArchiveBox's server is already running, and a second one would take its workers over.")
  }
  if (!existsSync(cwd)) {
    throw new Refusal(
      `The working directory ${cwd} exists only in the agent's pod, and archivebox runs in ArchiveBox's. Run it from ${dataDir}.`,
    )
  }
  const missing = localPaths.find((path) => !existsSync(resolve(cwd, path)) || /^\/(dev\/fd|proc)\//.test(path))
  if (missing) {
    throw new Refusal(
      `${missing} exists only in the agent's pod, and archivebox runs in ArchiveBox's. ` +
        `Pass its content on standard input, or copy it under ${dataDir}.`,
    )
  }
}
