import { expect, test } from 'vitest'
import { admin, kubectl, library } from './bed.ts'

test('the log says who opened a terminal, under the id of the request, and has no cookie', async () => {
  const user = await admin(library)
  const { socket } = await user.socket(`/pty/${(await user.api('/pty', { json: {} })).json().id}/connect`, {
    'x-request-id': 'from-the-ingress',
  })
  socket.close()
  const log = () =>
    kubectl.run(['logs', '--namespace=archivebox-agent', '--selector=app.kubernetes.io/name', '--tail=-1'])
  await expect
    .poll(log)
    .toContain('"audit":"terminal opened","requestId":"from-the-ingress","runtime":"library/library","user":"admin"')
  for (const [name, value] of user.cookies) if (name.includes('sessionid')) expect(await log()).not.toContain(value)
})
