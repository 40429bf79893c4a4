import { join, resolve } from 'node:path'

/** The stock plugin's layout, so that sessions and logins move between it and this runtime in both directions. */
export function stateFolder(dataDir: string) {
  const root = join(dataDir, 'opencode')
  return {
    root,
    openCodeConfig: join(root, 'config', 'opencode'),
    skill: join(root, 'SKILL.md'),
    serverContext: join(root, 'server_context.md'),
    browserSkill: join(root, 'config', 'opencode', 'skills', 'archivebox-browser', 'SKILL.md'),
    selection: join(root, 'browser.json'),
    screenshots: join(root, 'screenshots'),
    scripts: join(root, 'scripts'),
    serverPassword: join(root, 'server_password'),
    variables: {
      HOME: join(root, 'home'),
      XDG_CONFIG_HOME: join(root, 'config'),
      XDG_DATA_HOME: join(root, 'data'),
      XDG_STATE_HOME: join(root, 'state'),
      XDG_CACHE_HOME: join(root, 'cache'),
    },
  }
}

/** ArchiveBox's setting that gives the stock plugin another folder. The runtime always uses the default one. */
export const STATE_FOLDER_SETTING = 'OPENCODE_STATE_DIR'

export const isStateFolderMoved = (dataDir: string, setting: string | undefined): boolean =>
  Boolean(setting?.trim()) && resolve(dataDir, setting?.trim() ?? '') !== stateFolder(dataDir).root
