import { once } from 'node:events'
import { connect, createServer, type AddressInfo, type NetConnectOpts } from 'node:net'

/** Relays a port on this machine's loopback to a target, for as long as this process runs. Gives the port. */
export async function forward(target: NetConnectOpts, port = 0): Promise<number> {
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const upstream = connect({ ...target, noDelay: true, allowHalfOpen: true })
    client.on('error', () => upstream.destroy()).unref()
    upstream.on('error', () => client.destroy()).unref()
    client.pipe(upstream).pipe(client)
  })
  await once(server.listen(port, '127.0.0.1').unref(), 'listening')
  return (server.address() as AddressInfo).port
}
