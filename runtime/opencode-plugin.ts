// Runs inside OpenCode, which loads it again after each provider login and configuration change.
import { admitHostedProviderWithKey, type Providers } from './hosted-provider.ts'

export default function archiveBoxAgent() {
  return {
    config: (config: { provider?: Providers }) => admitHostedProviderWithKey(config.provider, process.env),
    // Keeps the server's password out of a transcript in which the model runs `env`.
    'shell.env': (_: unknown, output: { env: Record<string, string> }) => {
      output.env.OPENCODE_SERVER_PASSWORD = ''
    },
  }
}
