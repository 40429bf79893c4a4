import { readIfPresent } from '../lib/files.ts'

/** Version 2 of cgroups, and version 1. */
const FILES = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control']

/** How many of the container's processes the kernel has killed for memory. Where it kills only the largest, the pod shows nothing. */
export async function oomKills(): Promise<number> {
  const texts = await Promise.all(FILES.map((file) => readIfPresent(file).catch(() => undefined)))
  return Number(/^oom_kill (\d+)/m.exec(texts.join('\n'))?.[1] ?? 0)
}
