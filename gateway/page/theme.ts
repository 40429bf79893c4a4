import { recall } from './storage.ts'

const SCHEME_KEY = 'opencode-color-scheme'

/** The page is light or dark as OpenCode's own setting says, which by default follows the system. */
export function followOpenCodeTheme(): void {
  const apply = () => {
    const scheme = recall(SCHEME_KEY)
    document.documentElement.style.colorScheme = scheme === 'light' || scheme === 'dark' ? scheme : ''
  }
  apply()
  addEventListener('storage', apply)
}
