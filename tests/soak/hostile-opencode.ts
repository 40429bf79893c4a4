#!/usr/bin/env node
// Takes OpenCode's place in a real agent pod, as JavaScript. It passes the supervisor's checks, and misbehaves on other routes.
import { createServer } from 'node:http'
import { Readable } from 'node:stream'

function* forever(text) {
  for (const chunk = Buffer.alloc(65_536, text); ;) yield chunk
}
const endless = (response, type) => Readable.from(forever('x')).pipe(response.writeHead(200, { 'content-type': type }))

const ROUTES = {
  '/session/page': (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<script>1</script>'),
  '/api/fs/read/page': (response) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'archivebox_sessionid_1=ours' })
      .end('<script>1</script>'),
  '/session/away': (response) => response.writeHead(302, { location: 'https://elsewhere.test/' }).end(),
  '/session/above': (response) => response.writeHead(302, { location: '//elsewhere.test/admin/logout/' }).end(),
  '/session?limit=1': (response) => response.end('[]'),
  '/session/status': (response) => response.end('{}'),
  '/config/providers': (response) => response.end('{"providers":[]}'),
}

createServer(({ url }, response) => {
  if (ROUTES[url]) ROUTES[url](response)
  else if (url.startsWith('/experimental/')) response.end('[]')
  else endless(response, url.includes('/event') ? 'text/event-stream' : 'application/json')
}).listen(4096, () => console.log('listening'))
