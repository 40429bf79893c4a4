import { bundlePrograms } from './bundle.ts'
import { extractUi } from './ui/extract.ts'
import { mountedUi } from './ui/mounted-ui.ts'
import { agentPage } from './page.ts'
import { writeStaticFiles } from './static-files.ts'

export async function buildOperator(folder: string): Promise<void> {
  const [ui, page] = await Promise.all([
    extractUi(),
    agentPage(),
    bundlePrograms(folder, { controller: 'controller/main.ts', gateway: 'gateway/main.ts' }),
  ])
  await writeStaticFiles(`${folder}/static`, [...mountedUi(ui), ...page], ui.apiRoots)
}
