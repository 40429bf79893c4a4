import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { FIXTURES_ORIGIN } from '../../testbed/fixtures.ts'
import { inAgent } from './bed.ts'

/** Runs every shell block of the agent's instructions. */
export async function expectShownCommandsToWork(collection) {
  const blocks = ['SKILL.md', 'server_context.md'].flatMap((name) => [
    ...readFileSync(`runtime/instructions/${name}`, 'utf8').matchAll(/```sh\n([^]*?)```/g),
  ])
  expect(blocks.length).toBeGreaterThan(5)
  const output = await inAgent(
    collection,
    `set -euo pipefail
    url=${FIXTURES_ORIGIN}/shown-$RANDOM.html domain=${new URL(FIXTURES_ORIGIN).host} words=harbour
    read -r snapshot_id crawl_id < <(archivebox snapshot list --limit=1 | jq -r '"\\(.id) \\(.crawl_id)"')
    ${blocks.map(([, commands]) => commands).join('')}`,
  )
  expect(output).toContain('/data/archive/users/')
  await expect
    .poll(async () => JSON.parse(await inAgent(collection, 'abx-agent context')).crawls, {
      timeout: 120_000,
      interval: 1000,
    })
    .toEqual([])
}
