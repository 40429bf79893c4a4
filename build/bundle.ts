import { writeFile } from 'node:fs/promises'
import { build, type BuildOptions } from 'esbuild'

/** Bundles each program with its libraries into `<folder>/<name>.js`, so that an image needs no node_modules. */
export async function bundlePrograms(
  folder: string,
  entryPoints: Record<string, string>,
  options: BuildOptions = {},
): Promise<void> {
  await build({
    entryPoints,
    outdir: folder,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node24',
    // Bundled CommonJS libraries still require Node's own modules.
    banner: {
      js: "import { createRequire as createBundleRequire } from 'node:module'\nconst require = createBundleRequire(import.meta.url)",
    },
    // V8 keeps the source in memory. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
    ...options,
  })
  await writeFile(`${folder}/package.json`, '{ "type": "module" }\n')
}
