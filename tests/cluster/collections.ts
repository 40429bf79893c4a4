// The two collections that the cluster tests share. They differ in as much as they can.
import { ArchiveBox, RELEASES } from '../../testbed/archivebox.ts'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { scriptedModelConfig } from '../../testbed/fixtures/scripted-model.ts'

export const PASSWORD = 'correct horse'
export const POSTGRES_IMAGE = 'postgres:17'
export const SCRIPTED = { opencode: { config: scriptedModelConfig(FIXTURES_ORIGIN) } }

/** The current release, started as root, with subdomains, through the front door. */
export function library(bed) {
  const env = { BASE_URL: `http://library.localhost:${bed.ports.gateway}` }
  return Object.assign(new ArchiveBox(bed, { name: 'library', release: RELEASES.current, env, labelled: true }), {
    origin: `http://admin.library.localhost:${bed.ports.gateway}`,
    spec: { ...SCRIPTED, idleTimeout: '0s', frontDoor: true },
  })
}

/** The earlier release, under Pod Security "restricted", on two subPaths, on one domain, behind an ingress that ends TLS. */
export function annex(bed) {
  const origin = `https://annex.test:${bed.ports.ingress}`
  const options = {
    name: 'annex',
    release: RELEASES.earlier,
    labelled: true,
    env: { BASE_URL: origin },
    pod: {
      securityContext: {
        runAsUser: 911,
        runAsGroup: 911,
        runAsNonRoot: true,
        seccompProfile: { type: 'RuntimeDefault' },
      },
    },
    container: {
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
      volumeMounts: [
        { name: 'data', mountPath: '/data', subPath: 'collection' },
        { name: 'data', mountPath: '/data/archive', subPath: 'payloads' },
      ],
    },
  }
  return Object.assign(new ArchiveBox(bed, options), {
    origin,
    spec: { ...SCRIPTED, idleTimeout: '0s', archivebox: { url: origin } },
  })
}
