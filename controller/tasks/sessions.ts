// The tasks' sessions in one agent's OpenCode, for the length of one pass over them.
import { z } from 'zod'
import type { OpenCode } from '../../lib/opencode.ts'
import { SESSION_ID } from '../../lib/routes.ts'
import { clip } from '../../lib/clip.ts'
import { message, type Message } from './outcome.ts'
import { verdict, type Verdict } from './verdicts.ts'

const MAX_SESSIONS_OF_TASK = 200
/** A task's own folders need no permission. The collection is OpenCode's working directory, and never does. */
const PERMISSION = [{ permission: 'external_directory', pattern: '/tmp/*', action: 'allow' }]

const amount = z.number().min(0).max(1e12).catch(0)
const session = z.object({
  id: z.string().regex(SESSION_ID),
  cost: amount,
  tokens: z
    .object({ input: amount, output: amount, reasoning: amount, cache: z.object({ read: amount, write: amount }) })
    .optional(),
})
const prompts = z.array(z.object({ sessionID: z.string() }))
const providers = z.object({
  providers: z.array(z.object({ id: z.string(), models: z.record(z.string(), z.unknown()) })),
})

export interface Usage {
  tokens: number
  cost: number
}

export interface Activity extends Usage {
  busy: boolean
  waitsFor: 'Question' | 'Permission' | undefined
}

export interface Delivery {
  sessionId: string
  messageId: string
  text: string
  model: string | undefined
  /** Only for the first message, which makes the session. */
  title: string | undefined
}

function modelNamed(name: string) {
  const [providerID = '', ...rest] = name.split('/')
  return { providerID, modelID: rest.join('/') }
}

export class Sessions {
  readonly #openCode: OpenCode
  #overview: Promise<[Record<string, unknown>, ...z.infer<typeof prompts>[]]> | undefined

  constructor(openCode: OpenCode) {
    this.#openCode = openCode
  }

  /** With its subagents' sessions. Undefined if there is no such session. */
  async activity(id: string): Promise<Activity | undefined> {
    const openCode = this.#openCode
    // Before the totals, so that those of a session that is idle are final.
    const [statuses, questions = [], permissions = []] = await (this.#overview ??= Promise.all([
      openCode.read(z.record(z.string(), z.unknown()), '/session/status'),
      openCode.read(prompts, '/question'),
      openCode.read(prompts, '/permission'),
    ]))
    const root = await openCode.find(session, `/session/${id}`)
    if (!root) return undefined
    const family = [root]
    for (const member of family) {
      const children = await openCode.find(z.array(session), `/session/${member.id}/children`)
      family.push(...(children ?? []).slice(0, MAX_SESSIONS_OF_TASK - family.length))
    }
    const isAsked = ({ sessionID }: { sessionID: string }) => family.some(({ id }) => id === sessionID)
    const tokens = family.flatMap(({ tokens }) =>
      tokens ? [tokens.input, tokens.output, tokens.reasoning, tokens.cache.read, tokens.cache.write] : [],
    )
    return {
      tokens: Math.round(tokens.reduce((sum, count) => sum + count, 0)),
      cost: Number(family.reduce((sum, { cost }) => sum + cost, 0).toFixed(6)),
      busy: id in statuses,
      waitsFor: questions.some(isAsked) ? 'Question' : permissions.some(isAsked) ? 'Permission' : undefined,
    }
  }

  /** A crash can leave a message without its text. */
  async has(sessionId: string, messageId: string): Promise<boolean> {
    return Boolean((await this.#openCode.find(message, `/session/${sessionId}/message/${messageId}`))?.parts.length)
  }

  async lastMessage(id: string): Promise<Message | undefined> {
    return (await this.#openCode.find(z.array(message), `/session/${id}/message?limit=1`))?.at(-1)
  }

  abort(id: string): Promise<void> {
    return this.#openCode.change('POST', `/session/${id}/abort`)
  }

  /**
   * Safe to repeat, since the session, the message and its text all have fixed ids. Where no model could answer, the
   * message is only stored, and the reason comes back.
   */
  async deliver({ sessionId, messageId, text, model, title }: Delivery): Promise<Verdict | undefined> {
    const problem = await this.modelProblem(model)
    if (title) {
      await this.#openCode.change('POST', '/api/session', { id: sessionId })
      await this.#openCode.change('PATCH', `/session/${sessionId}`, { title, permission: PERMISSION })
    }
    const prompt = { messageID: messageId, parts: [{ id: messageId.replace('msg_', 'prt_'), type: 'text', text }] }
    if (problem)
      await this.#openCode.change('POST', `/session/${sessionId}/message`, {
        ...prompt,
        noReply: true,
        model: modelNamed(model ?? 'none/none'),
      })
    else
      await this.#openCode.change('POST', `/session/${sessionId}/prompt_async`, {
        ...prompt,
        model: model && modelNamed(model),
      })
    return problem
  }

  /** OpenCode takes a prompt that it has no model for, and then stays silent. */
  async modelProblem(stated: string | undefined): Promise<Verdict | undefined> {
    const { providers: connected } = await this.#openCode.read(providers, '/config/providers')
    if (connected.length === 0)
      return verdict(
        'NoProvider',
        "No model provider is connected. Add a key to the runtime's spec.env or log in on the agent page, and retry.",
      )
    const name = stated ?? (await this.#openCode.read(z.object({ model: z.string().optional() }), '/config')).model
    if (!name) return undefined
    const { providerID, modelID } = modelNamed(name)
    if (connected.some(({ id, models }) => id === providerID && Object.hasOwn(models, modelID))) return undefined
    const known = clip(connected.map(({ id }) => id).join(', '), 200)
    return verdict(
      'UnknownModel',
      `No connected provider has the model "${clip(name, 256)}". The connected providers are: ${known}.`,
    )
  }
}
