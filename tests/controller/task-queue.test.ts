import { expect, test } from 'vitest'
import { AgentTasks } from '../../lib/kubernetes/resources.ts'
import { SOURCE_LABEL } from '../../lib/tasks.ts'
import { answers, api, newTenant, servedTenant, useController } from './world.ts'

useController()

const addTask = ({ at }, name, spec, labels) =>
  api.create(AgentTasks, {
    metadata: { ...at(name), labels },
    spec: { runtime: 'library', prompt: 'Tidy up', ...spec },
  })
const statusOf = async ({ at }, name) => (await api.get(AgentTasks, at(name)))?.status

test.each([
  [{ prompt: ' \n' }, 'prompt'],
  [{ model: 'gpt-5' }, 'provider/model'],
  [{ snapshot: '1234' }, 'UUID'],
  [{ timeout: '10' }, 'such as 90s'],
  [{ budget: { cost: -1 } }, 'cost'],
])('a task with %j is refused with the cause', async (spec, cause) => {
  await expect(addTask({ at: (name) => ({ namespace: 'default', name }) }, 'bad', spec)).rejects.toThrow(cause)
})

test('only cancel can change, and only one way', async () => {
  const tenant = await newTenant()
  await addTask(tenant, 'task', { timeout: ' 1H 30m', model: 'a/b' })
  const change = (spec) => api.patch(AgentTasks, tenant.at('task'), { spec })
  for (const spec of [{ prompt: 'Other' }, { model: null }, { budget: { tokens: 1 } }])
    await expect(change(spec)).rejects.toThrow('cannot change')
  await change({ cancel: true })
  await expect(change({ cancel: false })).rejects.toThrow('taken back')
  await expect
    .poll(() => statusOf(tenant, 'task'))
    .toMatchObject({ phase: 'Cancelled', completionTime: expect.any(String) })
})

test('a task waits, and says for what, while its runtime is missing or its agent is switched off', async () => {
  const tenant = await newTenant()
  await addTask(tenant, 'task')
  await expect.poll(() => statusOf(tenant, 'task')).toMatchObject({ phase: 'Pending', reason: 'RuntimeNotFound' })
  answers.set(tenant.host, [404])
  await Promise.all([tenant.addService(), tenant.addArchiveBoxPod()])
  await tenant.addRuntime()
  await tenant.reaches('AgentDisabled')
  await expect.poll(() => statusOf(tenant, 'task')).toMatchObject({ phase: 'Pending', reason: 'RuntimeNotReady' })
})

test('finished tasks from intake expire by age, and those from kubectl do not', async () => {
  const tenant = await servedTenant({ taskHistory: { maxAge: '2s' } })
  await addTask(tenant, 'applied', { cancel: true })
  await addTask(tenant, 'submitted', { cancel: true }, { [SOURCE_LABEL]: 'intake' })
  await addTask(tenant, 'queued', {}, { [SOURCE_LABEL]: 'intake' })
  await expect
    .poll(async () =>
      (await api.list(AgentTasks, { namespace: tenant.namespace })).items.map(({ metadata }) => metadata.name),
    )
    .toEqual(['applied', 'queued'])
})
