// What the bridge in ArchiveBox's pod agrees on with its callers. The agent's commands load this on every call,
// so it imports nothing that is slow to load.

export const BRIDGE_PORT = 4098

/** The ConfigMap's place in the bridge's container, and its two files. */
export const BRIDGE_DIR = '/run/archivebox-agent'
export const BRIDGE_CODE_FILE = 'bridge.mjs'
export const BRIDGE_ACCESS_FILE = 'access.json'

/** The SHA-256 of each caller's bearer token. The tokens themselves are never in ArchiveBox's pod spec or files. */
export interface BridgeAccess {
  runtime: string
  operator: string
}

export const STATUS_PATH = '/status'
export const CONTEXT_PATH = '/context'
export const SNAPSHOT_PATH = '/snapshot'
/** A WebSocket for one run of `archivebox`. */
export const COMMAND_PATH = '/command'

export const BRIDGE_PROBLEMS = ['ServerDown', 'TmpDirNotShared'] as const
export type BridgeProblem = (typeof BRIDGE_PROBLEMS)[number]

export interface BridgeStatus {
  /** The SHA-256 of the running code. */
  revision: string
  version?: string
  uid: number
  gid: number
  stateFolderMoved?: boolean
  problem?: BridgeProblem
}

export const FORWARDED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const

export interface WindowSize {
  rows: number
  columns: number
}

export interface Invocation {
  args: string[]
  cwd: string
  /** Arguments that name something in the caller's pod, outside the collection. */
  localPaths: string[]
  /** Which of the caller's descriptors 0, 1 and 2 are a terminal, if any is. */
  terminal?: WindowSize & { descriptors: number[]; type: string }
}

/** Text messages from the caller. A binary one is input, and is sent only in answer to `more`. */
export type ToBridge =
  | { run: Invocation }
  | { inputEnded: true }
  | { outputClosed: number }
  | { resize: WindowSize }
  | { signal: (typeof FORWARDED_SIGNALS)[number] }

/** Text messages from the bridge. A binary one is output: its first byte is the descriptor. */
export type FromBridge = { more: true } | { refused: string } | { exit: number | NodeJS.Signals }
