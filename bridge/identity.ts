import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { statusOf } from '../lib/processes.ts'

/** Where the pod starts as root, does for this container what ArchiveBox's entrypoint did for its own. */
export function becomeUserOf(server: number): void {
  if (process.getuid?.() !== 0) return
  const [, uid] = statusOf(server, 'Uid')
  const [, gid] = statusOf(server, 'Gid')
  if (!uid || gid === undefined) throw new Error("ArchiveBox's server ended while the bridge was starting.")
  // With a PUID, the image's own folders are another user's. Only folders change: a file would be copied up whole.
  for (const folder of [process.env.ABXPKG_LIB_DIR, '/home/archivebox']) {
    const found = folder ? statSync(folder, { throwIfNoEntry: false }) : undefined
    const isInImage = found?.dev === statSync('/').dev
    if (folder && isInImage && found.uid !== uid) {
      spawnSync('find', [folder, '-xdev', '-type', 'd', '-exec', 'chown', `${uid}:${gid}`, '{}', '+'], {
        stdio: 'inherit',
      })
    }
  }
  process.setgroups?.(statusOf(server, 'Groups'))
  process.setgid?.(gid)
  process.setuid?.(uid)
}
