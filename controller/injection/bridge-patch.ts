// What the webhook makes of a labelled pod, as pure functions.
import type { V1Container, V1Pod, V1ResourceRequirements } from '@kubernetes/client-node'
import { BRIDGE_CONTAINER, bridgeName, gatewayServiceName } from '../../crds/names.ts'
import { ADOPTED_PORT } from '../../lib/agent-protocol.ts'
import { BRIDGE_CODE_FILE, BRIDGE_DIR, BRIDGE_PORT } from '../../lib/bridge-protocol.ts'
import { mountAt, variable, type ArchiveBoxSpec } from '../archivebox-spec.ts'

/** As in ArchiveBox's image. */
const DEFAULT_TMP_DIR = '/tmp/archivebox'
const CODE_VOLUME = 'archivebox-agent-bridge'
const TMP_VOLUME = 'archivebox-agent-tmp'

/**
 * The container's own process is this loop, because a container that exits makes the whole pod unready.
 * It waits for code that may never come, and leaves at once on SIGTERM. The flag is for Node 22.12.
 */
const LOOP = `trap 'exit 0' TERM
PATH=$PATH:$ABXPKG_LIB_DIR/env/bin
unset NODE_OPTIONS
while :; do
  if [ -e ${BRIDGE_DIR}/${BRIDGE_CODE_FILE} ]; then node --experimental-sqlite --no-warnings ${BRIDGE_DIR}/${BRIDGE_CODE_FILE} & wait; fi
  sleep 1 & wait
done`

function withContainer({ pod, container }: ArchiveBoxSpec, changed: V1Container): ArchiveBoxSpec {
  const containers = pod.spec?.containers.map((each) => (each === container ? changed : each)) ?? []
  return { pod: { ...pod, spec: { ...pod.spec, containers } }, container: changed }
}

/** Switches the agent on and points the stock plugin at the gateway, unless the pod says otherwise. */
export function withSettings(archivebox: ArchiveBoxSpec, runtime: string, namespace: string): ArchiveBoxSpec {
  const { env = [] } = archivebox.container
  const settings = {
    OPENCODE_ENABLED: 'true',
    OPENCODE_HOST: `${gatewayServiceName(runtime)}.${namespace}.svc`,
    OPENCODE_PORT: String(ADOPTED_PORT),
  }
  const added = Object.entries(settings).flatMap(([name, value]) =>
    env.some((own) => own.name === name) ? [] : [{ name, value }],
  )
  return withContainer(archivebox, { ...archivebox.container, env: [...env, ...added] })
}

/** Why this pod cannot safely take the bridge, if it cannot. */
export function obstacleToBridge({ spec }: V1Pod): string | undefined {
  if ((spec?.restartPolicy ?? 'Always') !== 'Always')
    return 'its restartPolicy is not Always, and the bridge would keep it from ever finishing'
  if (spec?.hostPID) return 'it has hostPID, which rules out a process namespace of its own'
  if (spec?.hostNetwork) return "it has hostNetwork, which would put the bridge's port on the node"
  if (spec?.shareProcessNamespace === false)
    return 'it sets shareProcessNamespace to false, and the bridge has to see ArchiveBox'
  const ports = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].flatMap(({ ports = [] }) => ports)
  return ports.some(({ containerPort }) => containerPort === BRIDGE_PORT)
    ? `it already uses port ${BRIDGE_PORT}`
    : undefined
}

/** The bridge is a copy of ArchiveBox's container, so it needs no image pull and passes whatever policy that passes. */
export function withBridge(original: ArchiveBoxSpec, runtime: string, resources: V1ResourceRequirements): V1Pod {
  const tmpDir = variable(original, 'TMP_DIR') || DEFAULT_TMP_DIR
  // A relative TMP_DIR is inside the collection.
  const needsVolume = tmpDir.startsWith('/') && !mountAt(original.container, tmpDir)
  const volumeMounts = [
    ...(original.container.volumeMounts ?? []),
    ...(needsVolume ? [{ name: TMP_VOLUME, mountPath: tmpDir }] : []),
  ]
  const { pod, container } = withContainer(original, { ...original.container, volumeMounts })
  const { image, imagePullPolicy, workingDir, env, envFrom, securityContext } = container
  const bridge: V1Container = {
    name: BRIDGE_CONTAINER,
    // Not the image's entrypoint, which would delete the lock files of running browsers.
    command: ['/bin/sh', '-c', LOOP],
    ...{ image, imagePullPolicy, workingDir, env, envFrom, securityContext, resources },
    volumeMounts: [...volumeMounts, { name: CODE_VOLUME, mountPath: BRIDGE_DIR, readOnly: true }],
  }
  return {
    ...pod,
    spec: {
      ...pod.spec,
      shareProcessNamespace: true,
      // Last, so that `kubectl logs` and `exec` still default to ArchiveBox; not a native sidecar, which could block its start.
      containers: [...(pod.spec?.containers ?? []), bridge],
      volumes: [
        ...(pod.spec?.volumes ?? []),
        { name: CODE_VOLUME, configMap: { name: bridgeName(runtime), optional: true } },
        ...(needsVolume ? [{ name: TMP_VOLUME, emptyDir: {} }] : []),
      ],
    },
  }
}
