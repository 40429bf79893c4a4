import { MOUNT } from '../../lib/routes.ts'
import { usePolled } from './polling.ts'

export function ProviderHint() {
  const reply = usePolled<{ providers: unknown[] }>(`${MOUNT}/config/providers`, ({ value }) =>
    value?.providers.length ? undefined : 3000,
  )
  if (reply?.value?.providers.length !== 0) return null
  return (
    <div role="note" class="notice">
      <p>
        <strong>Connect a model provider to begin.</strong>{' '}
        <span>
          Open the model picker under the prompt and choose a provider; for ChatGPT, use the headless login. Or have a
          cluster administrator add a key to the AgentRuntime's <code>spec.env</code>. Nothing is sent anywhere until
          then.
        </span>
      </p>
    </div>
  )
}
