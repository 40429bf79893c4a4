import { bundlePrograms } from './bundle.ts'
import { extractUi } from './ui/extract.ts'
import { mountedUi } from './ui/mounted-ui.ts'
import { uneditedUi } from './ui/unedited-ui.ts'
import { agentPage } from './page.ts'
import { writeStaticFiles } from './static-files.ts'

export async function buildOperator(folder: string): Promise<void> {
  const [ui, page] = await Promise.all([
    extractUi(),
    agentPage(),
    bundlePrograms(folder, {
      controller: 'controller/main.ts',
      gateway: 'gateway/main.ts',
      uninstall: 'controller/uninstall.ts',
      cli: 'cli/main.ts',
    }),
    // It travels in a ConfigMap, and runs on the Node of ArchiveBox's image.
    bundlePrograms(
      folder,
      { bridge: 'bridge/main.ts' },
      { minify: true, target: 'node22.12', external: ['pg-native'] },
    ),
  ])
  await writeStaticFiles(`${folder}/static`, [...mountedUi(ui), ...uneditedUi(ui), ...page], ui.apiRoots)
}
