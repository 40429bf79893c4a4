/** Talks to OpenCode through `api`, which sends one request to its HTTP API. */
export function conversation(api) {
  const newSession = async (fields = {}) => {
    const permission = [{ permission: 'external_directory', pattern: '*', action: 'allow' }]
    return (await api('/session', { json: { title: 'Test', permission, ...fields } })).json().id
  }
  const body = (text) => ({ json: { parts: [{ type: 'text', text }] } })
  return {
    newSession,
    /** Sends a prompt, waits for the end, and gives the model's last words. */
    async ask(text, session) {
      const reply = await api(`/session/${session ?? (await newSession())}/message`, body(text))
      if (reply.status !== 200) throw new Error(`The prompt got ${reply.status}: ${reply.text}`)
      return reply
        .json()
        .parts.map((part) => part.text ?? '')
        .join('')
    },
    async submit(text) {
      const session = await newSession()
      await api(`/session/${session}/prompt_async`, body(text))
      return session
    },
  }
}
