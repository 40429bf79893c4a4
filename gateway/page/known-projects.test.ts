import { expect, test } from 'vitest'
import { withProject } from './known-projects.ts'

const ours = { worktree: '/data', expanded: true }

test('servers and projects that are stored already are kept, and the collection is added once', () => {
  const stored = {
    list: ['http://mine'],
    projects: { local: [{ worktree: '/a' }], mine: [] },
    lastProject: { local: '/a' },
    more: 1,
  }
  const once = withProject(JSON.stringify(stored), '/data')
  expect(JSON.parse(once)).toEqual({ ...stored, projects: { local: [{ worktree: '/a' }, ours], mine: [] } })
  expect(withProject(once, '/data')).toBe(once)
})

test.each([null, '', '{', '[]', 'null', '{"projects":{"local":7}}'])('the collection is added to %j', (stored) => {
  expect(JSON.parse(withProject(stored, '/data'))).toEqual({
    list: [],
    projects: { local: [ours] },
    lastProject: { local: '/data' },
  })
})
