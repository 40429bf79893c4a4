// All that the runtime imposes on OpenCode travels in its environment, which outranks the user's files and leaves them alone.
import { writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { AgentSettings } from '../lib/agent-protocol.ts'
import { OPENCODE_USER } from '../lib/credentials.ts'
import { stateFolder } from '../lib/state-folder.ts'
import { caVariables } from './ca-bundle.ts'

// The build puts both beside this program.
const PLUGIN = join(import.meta.dirname, 'opencode-plugin.js')
const CATALOGUE_WITHOUT_KEYLESS_MODELS = join(import.meta.dirname, 'models.json')

const instructionsFile = (): string => join(tmpdir(), 'archivebox-agent-instructions.md')

/** In a file, since OpenCode would expand `{env:...}` and `{file:...}` in configuration text. */
export const writeInstructions = ({ instructions }: AgentSettings): Promise<void> =>
  writeFile(instructionsFile(), instructions)

function openCodeConfig(settings: AgentSettings): object {
  const { config, dataDir } = settings
  const { skill, serverContext, browserSkill } = stateFolder(dataDir)
  return {
    ...config,
    snapshot: false,
    autoupdate: false,
    instructions: [skill, serverContext, browserSkill, instructionsFile(), ...(config.instructions ?? [])],
    plugin: [`file://${PLUGIN}`, ...(config.plugin ?? [])],
    ...(!settings.allowSharing && { share: 'disabled' }),
  }
}

export function openCodeEnvironment(
  settings: AgentSettings,
  inherited: NodeJS.ProcessEnv,
  password: string,
): NodeJS.ProcessEnv {
  const { dataDir, urls } = settings
  return {
    SHELL: '/bin/bash',
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !name.startsWith('ARCHIVEBOX_AGENT_'))),
    ...stateFolder(dataDir).variables,
    ...caVariables(settings),
    ARCHIVEBOX_BASE_URL: urls.base,
    ARCHIVEBOX_ADMIN_URL: urls.admin,
    ARCHIVEBOX_API_URL: urls.api,
    BROWSER: 'false',
    // OpenCode finds .git by itself and then runs git there, so a ceiling alone does not stop it.
    GIT_DIR: '/dev/null',
    GIT_CEILING_DIRECTORIES: dataDir,
    OPENCODE_DISABLE_AUTOUPDATE: 'true',
    OPENCODE_DISABLE_FFF: 'true',
    OPENCODE_DISABLE_LSP_DOWNLOAD: 'true',
    OPENCODE_DISABLE_MODELS_FETCH: 'true',
    OPENCODE_DISABLE_PROJECT_CONFIG: 'true',
    OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: 'true',
    ...(!settings.allowKeylessProvider && { OPENCODE_MODELS_PATH: CATALOGUE_WITHOUT_KEYLESS_MODELS }),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(openCodeConfig(settings)),
    OPENCODE_SERVER_USERNAME: OPENCODE_USER,
    OPENCODE_SERVER_PASSWORD: password,
  }
}
