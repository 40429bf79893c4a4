import type { IncomingMessage } from 'node:http'
import type { Collection } from '../directory.ts'
import type { Target } from '../request-path.ts'

/** A request that has been admitted. */
export interface Visit extends Target {
  /** Where OpenCode's root is for this caller: the mount, or '' on the adopted port. */
  base: string
  collection: Collection
  request: IncomingMessage
  /** Makes the check again. */
  isAllowed: () => Promise<boolean>
  /** The same for all of one login's requests. */
  holder: string
}
