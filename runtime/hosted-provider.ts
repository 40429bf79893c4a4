// OpenCode's hosted provider counts as connected without a key, and is then the default model.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'

export const HOSTED_PROVIDER = 'opencode'

export type Providers = Record<string, { whitelist?: string[]; options?: { apiKey?: string } } | undefined>

/**
 * Gives the hosted provider its models back if someone has chosen it by supplying a key. `disabled_providers`
 * would not do: it would replace the user's own list, and leave no way to connect this provider with a key.
 */
export async function admitHostedProviderWithKey(
  providers: Providers | undefined,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const provider = providers?.[HOSTED_PROVIDER]
  if (provider?.whitelist?.length !== 0) return
  const logins = await readFile(join(env.XDG_DATA_HOME ?? '', 'opencode', 'auth.json'), 'utf8')
    .then((text) => JSON.parse(text) as Record<string, { key?: string; access?: string } | undefined>)
    .catch(() => undefined)
  const login = logins?.[HOSTED_PROVIDER]
  if (env.OPENCODE_API_KEY || provider.options?.apiKey || login?.key || login?.access) delete provider.whitelist
}
