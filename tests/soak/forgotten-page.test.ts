import { beforeAll, expect, test } from 'vitest'
import { sendPrompt } from '../../testbed/browser.ts'
import { admin, conditionOf, library } from '../cluster/bed.ts'
import { useBrowser, visit } from '../cluster/browser.ts'
import { asleep, podUid, useSleepyAgent } from '../cluster/sleepy.ts'

useBrowser()
useSleepyAgent()

let user
beforeAll(async () => void (user = await admin(library)))

test('a forgotten page with a terminal keeps nothing awake, and works again at the next click', async () => {
  await asleep()
  const { page, app, dismiss, seen } = await visit(library)
  await dismiss()
  await sendPrompt(page, 'run echo before-$((1+1))')
  await app.getByText('before-2').last().waitFor()
  await page.keyboard.press('Control+`')
  await expect.poll(() => seen.terminal).toContain('$ ')
  const stream = await user.events('/global/event')
  await asleep()

  const beats = () => stream.events.filter(({ data }) => data.includes('server.heartbeat')).length
  const before = beats()
  await expect.poll(beats).toBeGreaterThan(before + 1)
  for (const path of ['/admin/agent/opencode/global/health', '/admin/agent/browser/list', '/admin/agent/queue'])
    expect((await user.request(path)).status).toBe(200)
  expect([await podUid(), (await conditionOf(library, 'Ready')).status]).toEqual([undefined, 'True'])

  await sendPrompt(page, 'run echo after-$((2+2))')
  await app.getByText('after-4').last().waitFor()
  expect([stream.closed, stream.events.some(({ data }) => data.includes('after-4'))]).toEqual([false, true])
  stream.close()
})
