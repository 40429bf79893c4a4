import { get } from 'node:http'
import { text } from 'node:stream/consumers'

export interface Reply {
  status: number
  body: string
}

/** One GET on a connection of its own. Gives undefined if there is no whole reply in time. */
export function poll(
  url: string,
  timeoutMs: number,
  authorization?: string,
  cancel?: AbortSignal,
): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    const fail = () => resolve(undefined)
    const signal = AbortSignal.any([AbortSignal.timeout(Math.ceil(timeoutMs)), ...(cancel ? [cancel] : [])])
    const options = { agent: false, headers: authorization ? { authorization } : {}, signal }
    get(url, options, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode ?? 0, body }), fail)
    }).on('error', fail)
  })
}
