// OpenCode's hosted provider counts as connected for as long as it has a free model, and is then the default.
// OpenCode has two generations of runner, and no setting that turns that off in both without replacing the user's own
// settings. Both read the model catalogue, so the runtime gives them one that has no such model.
import { readFile } from 'node:fs/promises'
import { runInNewContext } from 'node:vm'
import { z } from 'zod'
import { openCodeBinary } from './opencode-binary.ts'

const HOSTED_PROVIDER = 'opencode'

const catalogue = z.record(
  z.string(),
  z.looseObject({
    models: z.record(z.string(), z.looseObject({ cost: z.looseObject({ input: z.number() }).optional() })),
  }),
)

/** The catalogue is an object literal in the binary's script, tested with `typeof` just after the path override. */
async function builtInCatalogue(): Promise<z.infer<typeof catalogue>> {
  const binary = await readFile(openCodeBinary())
  const start = binary.indexOf('typeof{', binary.indexOf('.OPENCODE_MODELS_PATH??')) + 'typeof'.length
  const end = binary.indexOf('}>"u"', start) + 1
  return catalogue.parse(runInNewContext(`(${binary.toString('utf8', start, end)})`))
}

export async function catalogueWithoutKeylessModels(): Promise<string> {
  const providers = await builtInCatalogue()
  const hosted = providers[HOSTED_PROVIDER]
  if (!hosted)
    throw new Error(`OpenCode's catalogue has no provider "${HOSTED_PROVIDER}". Update build/model-catalogue.ts.`)
  hosted.models = Object.fromEntries(Object.entries(hosted.models).filter(([, { cost }]) => cost?.input))
  return JSON.stringify(providers)
}
