// OpenCode has no base-path option, so its entry script is edited. Minified names change from build to build:
// each pattern matches structure, and must match exactly as often as stated.
import { MOUNT } from '../../lib/routes.ts'

export interface Edit {
  purpose: string
  find: RegExp
  replace: string
  times?: number
  /** The UI works without it, so a miss only warns. */
  cosmetic?: boolean
}

const NAME = '[$\\w]+'
const pattern = (source: string): RegExp =>
  new RegExp(
    source.replaceAll('NAME', () => NAME),
    'g',
  )

export const ENTRY_EDITS: Edit[] = [
  {
    purpose: 'preload lazy chunks from the mount',
    find: pattern('("modulepreload",NAME=function\\(NAME\\)\\{return)"/"'),
    replace: `$1"${MOUNT}/"`,
  },
  {
    purpose: 'use the mount as the default server',
    find: pattern(':4096":location\\.origin'),
    replace: `$&+"${MOUNT}"`,
  },
  {
    purpose: 'give the router its base',
    find: pattern('get component\\(\\)\\{return NAME\\.router\\?\\?NAME\\},'),
    replace: `$&base:"${MOUNT}",`,
  },
  {
    // The app compares pathnames with its own routes. The browser's location and history stay real.
    purpose: "hide the mount from the app's view of the location",
    find: pattern('(\\.navigatorFactory\\(\\),NAME=\\(\\)=>)(NAME\\(\\)\\.location)'),
    replace: `$1new Proxy($2,{get:(place,key)=>key==="pathname"?place.pathname.slice(${MOUNT.length})||"/":place[key]})`,
  },
  {
    purpose: 'keep the mount in the URLs of the /api client',
    find: pattern('new URL\\((NAME\\.path),(NAME\\.baseUrl)\\)'),
    replace: 'new URL($2.replace(/\\/$$/,"")+$1)',
  },
  {
    purpose: 'keep the mount in the URLs of protocol detection',
    find: pattern('new URL\\((NAME),(NAME\\.url)\\)'),
    replace: 'new URL($2.replace(/\\/$$/,"")+$1)',
  },
  {
    // A restart at the wrong moment would otherwise leave the tab on an API that ignores the runtime's configuration.
    purpose: 'assume the first-generation API when protocol detection gets no answer',
    find: pattern('(NAME\\.healthy===!0\\?"v1":)"v2"'),
    replace: '$1"v1"',
  },
  {
    purpose: "let a session's tab open in a new window",
    find: pattern('(get href\\(\\)\\{return )(NAME\\(NAME\\.tab\\))'),
    replace: `$1"${MOUNT}"+$2`,
    times: 2,
  },
  {
    purpose: "fetch icons and release notes from the mount, not from OpenCode's site",
    find: pattern('"https://opencode\\.ai/(changelog\\.json|favicon[-\\w]*\\.(?:png|svg))"'),
    replace: `"${MOUNT}/$1"`,
    times: 3,
  },
  {
    // The browser login calls back to the user's own localhost. A method's id is its index, so sort after ids are given.
    purpose: 'list headless logins first',
    find: pattern('(name:NAME\\.integrationID,methods:)(NAME)(?=,connections:)'),
    replace: '$1$2.toSorted((one,other)=>/headless/i.test(other.label)-/headless/i.test(one.label))',
    cosmetic: true,
  },
]

export function applyEdits(script: string, edits: Edit[], warn: (message: string) => void): string {
  return edits.reduce((text, { purpose, find, replace, times = 1, cosmetic }) => {
    const found = text.match(find)?.length ?? 0
    if (found === times) return text.replace(find, replace)
    const message = `The edit to ${purpose} matches OpenCode's UI ${found} times instead of ${times}. Update build/ui/edits.ts.`
    if (!cosmetic) throw new Error(message)
    warn(message)
    return text
  }, script)
}
