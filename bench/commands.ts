/** Timed inside the pod, so that `kubectl exec` is not part of it. */
async function commandTime({ shell }, command, times = 5) {
  const script = `began=$(date +%s%N); for _ in $(seq ${times}); do ${command} >/dev/null || exit; done; echo $(($(date +%s%N) - began))`
  return Number(await shell(script)) / times / 1e6
}

const LARGE_OUTPUT = `archivebox manage shell -v0 -c 'import sys; sys.stdout.buffer.write(bytes(100_000_000))' | cat`

/** All in one paused crawl, which is the worst case: the context counts every one of them. */
function addMillionSnapshots({ collection }) {
  if (collection.name !== 'library') return
  const code = `
from django.contrib.auth import get_user_model
from django.db import connection
from archivebox.crawls.models import Crawl
[crawl] = Crawl.objects.bulk_create([Crawl(urls='https://many.test/', status='paused', retry_at='2999-01-01T00:00Z',
    created_by=get_user_model().objects.first())])
connection.cursor().execute("""
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
  INSERT INTO core_snapshot (id, url, timestamp, bookmarked_at, created_at, modified_at, crawl_id, config, depth, notes,
    num_uses_failed, num_uses_succeeded, status, output_size, fs_version)
  SELECT printf('%%032x', i), 'https://many.test/' || i, '1.' || i, datetime(), datetime(), datetime(), %s, '{}', 0, '', 0, 0,
    iif(i %% 4, 'sealed', 'paused'), 0, '1.0.0' FROM n""", [crawl.id.hex])`
  return collection.exec('archivebox', 'manage', 'shell', '-c', code)
}

export const COMMAND_MEASURES = [
  { name: 'CLI: `archivebox --version`', unit: 'ms', measure: (side) => commandTime(side, 'archivebox --version', 10) },
  { name: 'CLI: 100 MB of output', unit: 'ms', measure: (side) => commandTime(side, LARGE_OUTPUT, 2) },
  { name: 'Context', unit: 'ms', measure: (side) => commandTime(side, side.context) },
  {
    name: 'Context, a million snapshots',
    unit: 'ms',
    before: addMillionSnapshots,
    measure: (side) => commandTime(side, side.context, 2),
  },
]
