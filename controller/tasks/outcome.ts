// What the last message of a session that has gone idle says about its task. Idle is not success.
import { z } from 'zod'
import { MAX_RESULT_LENGTH } from '../../crds/agent-task.ts'
import { clip } from '../../lib/clip.ts'
import { verdict, type Verdict } from './verdicts.ts'

const MAX_ERROR_LENGTH = 500

export const message = z.object({
  info: z.object({
    role: z.string(),
    finish: z.string().optional(),
    /** A user's message has an object here. On the model's, true marks a compaction, which is no answer. */
    summary: z.unknown().optional(),
    error: z
      .object({
        name: z.string(),
        data: z.object({ message: z.string(), statusCode: z.number() }).partial().optional(),
      })
      .optional(),
  }),
  parts: z.array(
    z.object({
      type: z.string(),
      text: z.string().optional(),
      state: z.object({ error: z.string().optional() }).optional(),
    }),
  ),
})
export type Message = z.infer<typeof message>

const REJECTION = /^(Error: )?The user (rejected permission|dismissed this question)/

function failureOf({ name, data }: NonNullable<Message['info']['error']>): Verdict {
  const detail = clip(data?.message ?? name, MAX_ERROR_LENGTH)
  if (name === 'ProviderAuthError' || data?.statusCode === 401 || data?.statusCode === 403)
    return verdict(
      'ProviderUnauthorized',
      `The model's provider refused the key or login. Renew it, and retry. It said: ${detail}`,
    )
  if (name === 'MessageOutputLengthError' || name === 'ContentFilterError' || name === 'ContextOverflowError')
    return verdict('ModelStopped', `The model stopped before its answer: ${detail}`)
  return verdict(
    'ProviderError',
    `The call to the model failed${data?.statusCode ? ` with status ${data.statusCode}` : ''}: ${detail}`,
  )
}

/** Undefined for work that was cut short. A person's abort looks the same, and is known from the task's spec instead. */
export function outcomeOf({ info, parts }: Message): Verdict | undefined {
  if (info.role !== 'assistant' || info.error?.name === 'MessageAbortedError') return undefined
  if (info.error) return failureOf(info.error)
  if (parts.some(({ state }) => REJECTION.test(state?.error ?? '')))
    return verdict('InputRejected', "A person refused the agent's request, and it stopped there.")
  const goesOn = info.summary === true || parts.some(({ type }) => type === 'tool')
  if (goesOn || [undefined, 'tool-calls', 'unknown'].includes(info.finish)) return undefined
  const result = clip(
    parts
      .flatMap(({ type, text }) => (type === 'text' ? (text ?? []) : []))
      .join('\n')
      .trim(),
    MAX_RESULT_LENGTH,
  )
  if (info.finish === 'stop') return { ...verdict('Completed', 'The agent has given its answer.'), result }
  return {
    ...verdict('ModelStopped', `The model stopped before the end of its answer (${clip(info.finish ?? '', 40)}).`),
    result,
  }
}
