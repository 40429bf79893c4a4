/** Sends a change to the gateway. Rejects with a message for the person to read. */
export async function change<T>(url: string, body: object = {}): Promise<T> {
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(body), redirect: 'error' }).catch(
    () => undefined,
  )
  const reply = (await response?.json().catch(() => undefined)) as (T & { error?: unknown }) | undefined
  if (response?.ok && reply) return reply
  throw new Error(typeof reply?.error === 'string' ? reply.error : 'The server did not take that. Try again.')
}
