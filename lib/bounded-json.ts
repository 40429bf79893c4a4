import type { Dispatcher } from 'undici'

/** A 200 reply's JSON, from a pod that cannot be trusted to stop sending. */
export async function readJson(
  { statusCode, body }: Dispatcher.ResponseData<unknown>,
  maxBytes: number,
): Promise<unknown> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > maxBytes) throw new Error(`The reply is over ${maxBytes} bytes long.`)
    chunks.push(chunk)
  }
  if (statusCode !== 200) throw new Error(`The reply has status ${statusCode}.`)
  return JSON.parse(Buffer.concat(chunks).toString())
}
