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

/** Whatever its Content-Type, with or without a byte order mark. Undefined if it is not JSON in UTF-8. */
export function jsonBody({ body }: FastifyRequest): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body as Buffer))
  } catch {
    return undefined
  }
}
