// The webhook's certificate is the controller's own affair, so the chart renders the same every time and needs no cert-manager.
import { createPrivateKey, X509Certificate } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { V1Secret } from '@kubernetes/client-node'
import { generate } from 'selfsigned'
import { Secrets, WebhookConfigurations } from '../../lib/kubernetes/resources.ts'
import type { Cluster } from '../cluster.ts'
import { webhookName } from './names.ts'

const DAY_MS = 86_400_000
const LIFETIME_MS = 365 * DAY_MS
const RENEW_BEFORE_MS = 120 * DAY_MS
/** For every API server to see a new bundle before any replica serves the new certificate. */
const PROPAGATION_MS = 2000

export interface Certificate {
  key: string
  cert: string
  /** This certificate and the one before it, which a replica may still be serving. */
  bundle: string
}

const FIELDS = { key: 'tls.key', cert: 'tls.crt', bundle: 'ca.crt' }

/** Undefined unless the Secret holds a certificate and its key. */
export function certificateIn(secret: V1Secret | undefined): Certificate | undefined {
  const read = (field: string) => Buffer.from(secret?.data?.[field] ?? '', 'base64').toString()
  const found = { key: read(FIELDS.key), cert: read(FIELDS.cert), bundle: read(FIELDS.bundle) }
  try {
    return new X509Certificate(found.cert).checkPrivateKey(createPrivateKey(found.key)) &&
      found.bundle.includes(found.cert)
      ? found
      : undefined
  } catch {
    return undefined
  }
}

export async function issueCertificate(host: string, lifetimeMs = LIFETIME_MS, previous = ''): Promise<Certificate> {
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'archivebox-agent' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    // The API server's clock may be behind.
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + lifetimeMs),
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: host }] }],
  })
  return { key, cert, bundle: `${cert}\n${previous}` }
}

export const secretDataOf = ({ key, cert, bundle }: Certificate): Record<string, string> =>
  Object.fromEntries(
    [
      [FIELDS.key, key],
      [FIELDS.cert, cert],
      [FIELDS.bundle, bundle],
    ].map(([field = '', text = '']) => [field, Buffer.from(text).toString('base64')]),
  )

/** Issues and renews the certificate, and keeps the API server trusting it. Resolves to the time until the next look. */
export async function reconcileCertificate(cluster: Cluster): Promise<number> {
  const { namespace, release } = cluster.config
  const metadata = { namespace, name: webhookName(release) }
  const current = certificateIn(await cluster.api.get(Secrets, metadata))
  if (current && new X509Certificate(current.cert).validToDate.getTime() - Date.now() > RENEW_BEFORE_MS) {
    await trust(current, cluster)
    return DAY_MS
  }
  const next = await issueCertificate(`${metadata.name}.${namespace}.svc`, LIFETIME_MS, current?.cert)
  await trust(next, cluster)
  if (current) await setTimeout(PROPAGATION_MS)
  await cluster.api.apply(Secrets, { metadata, data: secretDataOf(next) })
  return DAY_MS
}

async function trust({ bundle }: Certificate, { api, config }: Cluster): Promise<void> {
  const caBundle = Buffer.from(bundle).toString('base64')
  const registration = await api.get(WebhookConfigurations, { name: webhookName(config.release) })
  if (!registration?.webhooks?.some(({ clientConfig }) => clientConfig.caBundle !== caBundle)) return
  const webhooks = registration.webhooks.map((webhook) => ({
    ...webhook,
    clientConfig: { ...webhook.clientConfig, caBundle },
  }))
  await api.replace(WebhookConfigurations, { ...registration, webhooks })
}
