// Plays the administrator's ingress, in a pod: it ends TLS for NAME.test and sends the agent's two paths to that
// collection's gateway Service. As a single sign-on proxy would, it names the user, here from an `sso` cookie.
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { createServer } from 'node:https'
import { pipeline } from 'node:stream'

function passOn({ url, method, headers }) {
  const name = /([\w-]+)\.test/.exec(headers.host)?.[1]
  const user = /sso=(\w+)/.exec(headers.cookie ?? '')?.[1]
  delete headers['x-signed-in']
  const forAgent = /^\/(admin|api\/v1)\/agent(\/|\?|$)/.test(url)
  const target = forAgent
    ? { host: `${name}-agent-gateway.${name}`, port: 80 }
    : { host: `${name}.${name}`, port: 5797 }
  return request({
    ...target,
    method,
    path: url,
    agent: false,
    headers: { ...headers, 'x-forwarded-proto': 'https', ...(user && { 'x-signed-in': user }) },
  })
}

const head = ({ statusCode, headers }) =>
  `HTTP/1.1 ${statusCode} -\r\n${Object.entries(headers)
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join('')}\r\n`

createServer({ key: readFileSync('tls.pem'), cert: readFileSync('tls.pem') }, (incoming, response) => {
  const outgoing = passOn(incoming).on('response', (reply) => {
    response.writeHead(reply.statusCode, reply.headers).flushHeaders()
    pipeline(reply, response, () => {})
  })
  incoming.pipe(outgoing.on('error', () => response.destroy()))
})
  .on('upgrade', (incoming, socket) => {
    passOn(incoming)
      .on('upgrade', (reply, upstream, early) => {
        socket.write(Buffer.concat([Buffer.from(head(reply)), early]))
        pipeline(socket, upstream, socket, () => {})
      })
      .on('response', (reply) => socket.end(head(reply)))
      .on('error', () => socket.destroy())
      .end()
  })
  .listen(8443)
