// What the gateway's own routes know about a request.
import type { FastifyRequest } from 'fastify'
import type { Site } from './directory.ts'

/** A caller whom ArchiveBox has admitted. */
export interface Admission {
  site: Site
  /** What ArchiveBox set while it checked the caller, such as the session that a reverse-proxy login opens. */
  cookies: string[]
  /** Makes the check again. */
  isAllowed: () => Promise<boolean>
  /** The same for all of one login's requests. */
  holder: string
  /** Asks ArchiveBox for the user's name. */
  user: () => Promise<string>
}

export type AdmissionOf = (request: FastifyRequest) => Admission

/** PowerShell and Notepad write these. */
const ENCODING_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** Whatever its Content-Type, with or without a byte order mark. Undefined if it is not JSON. */
export function jsonBody({ body }: FastifyRequest): unknown {
  try {
    const bytes = body as Buffer
    return JSON.parse(new TextDecoder(ENCODING_BY_MARK[bytes.toString('hex', 0, 2)], { fatal: true }).decode(bytes))
  } catch {
    return undefined
  }
}
