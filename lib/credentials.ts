// Every credential is derived from the one operator key, so no program reads Secrets outside its own namespace.
import { createHash, createHmac } from 'node:crypto'
import type { V1Secret } from '@kubernetes/client-node'

export const operatorKeyName = (release: string): string => `${release}-key`

export const operatorKeyOf = (secret: V1Secret | undefined): string | undefined => secret?.data?.key || undefined

const derive = (key: string, purpose: string, subject: string): string =>
  createHmac('sha256', key).update(`${purpose}\0${subject}`).digest('hex')

/** What an agent's pod is given. Nothing of another runtime follows from it. */
export const runtimeKey = (operatorKey: string, runtimeUid: string): string =>
  derive(operatorKey, 'runtime', runtimeUid)

/** Identifies a key without giving it away. */
export const fingerprint = (key: string): string => derive(key, 'fingerprint', '').slice(0, 10)

/** One for each pod, because pod addresses are reused. */
export const openCodePassword = (key: string, podUid: string): string => derive(key, 'opencode', podUid)

/** With a runtime's key, what its agent shows the bridge. */
export const bridgeToken = (key: string): string => derive(key, 'bridge', '')

/** What the controller and the gateway show a runtime's bridge. The agent cannot work it out. */
export const operatorBridgeToken = (operatorKey: string, runtimeUid: string): string =>
  derive(operatorKey, 'operator to bridge', runtimeUid)

/** Keyed, so that it neither helps guess the password nor fits a copy of the collection under another runtime. */
export const passwordDigest = (key: string, password: string): string => derive(key, 'server password', password)

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex')

export const OPENCODE_USER = 'opencode'

export const basicAuthorization = (password: string): string =>
  `Basic ${Buffer.from(`${OPENCODE_USER}:${password}`).toString('base64')}`
