import { readFile, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { AgentSettings } from '../lib/agent-protocol.ts'
import { readIfPresent } from '../lib/files.ts'

const SYSTEM_BUNDLE = '/etc/ssl/certs/ca-certificates.crt'
const VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO', 'REQUESTS_CA_BUNDLE']

const combinedBundle = (): string => join(tmpdir(), 'archivebox-agent-ca.crt')

export const caVariables = ({ caBundle }: AgentSettings): Record<string, string> =>
  Object.fromEntries(caBundle ? VARIABLES.map((name) => [name, combinedBundle()]) : [])

/** Most programs take one file in place of the system's, so it has both. False if the administrator's has no certificate. */
export async function writeCaBundle({ caBundle }: AgentSettings): Promise<boolean> {
  if (!caBundle) return true
  const certificates = (await readIfPresent(caBundle))?.match(
    /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
  )
  if (certificates)
    await writeFile(combinedBundle(), [await readFile(SYSTEM_BUNDLE, 'utf8'), ...certificates, ''].join('\n'))
  return Boolean(certificates)
}
