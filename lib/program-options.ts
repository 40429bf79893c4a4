// A program's settings, from its options or else from variables of the same names.
import { Command, Option } from 'commander'
import { z } from 'zod'
import project from '../package.json' with { type: 'json' }
import { logLevel } from './log.ts'
import { json } from './json-text.ts'

export const VERSION = project.version
const NAME = 'archivebox-agent'

/** What each of the operator's programs needs to know of the release. */
export const releaseOptions = {
  KUBECONFIG: z
    .string()
    .optional()
    .describe("a kubeconfig file; default: the usual one, else the pod's service account"),
  NAMESPACE: z.string().min(1).default(NAME).describe("the operator's own namespace"),
  RELEASE: z.string().min(1).default(NAME).describe("the Helm release's name"),
  WATCH_NAMESPACES: json(z.array(z.string().min(1)))
    .default([])
    .describe('the only namespaces to serve, as a JSON list'),
  LOG_LEVEL: logLevel.describe('debug, info, warn or error'),
}

/** Exits for --help and --version, and with the name of any setting that is wrong. */
export function readOptions<Shape extends Record<string, z.ZodType>>(
  name: string,
  description: string,
  shape: Shape,
): z.infer<z.ZodObject<Shape>> {
  const command = new Command(`${NAME} ${name}`).description(description).version(VERSION)
  const options = Object.entries(shape).map(([variable, schema]) => {
    const fallback = schema.safeParse(undefined).data
    const text = `${schema.description ?? ''}${fallback === undefined ? '' : `; default: ${JSON.stringify(fallback)}`}`
    const option = new Option(`--${variable.toLowerCase().replaceAll('_', '-')} <value>`, text).env(variable)
    command.addOption(option)
    return { variable, option }
  })
  const given = command.parse().opts()
  const result = z
    .object(shape)
    .safeParse(Object.fromEntries(options.map(({ variable, option }) => [variable, given[option.attributeName()]])))
  return result.success
    ? result.data
    : command.error(`The settings are not usable:\n${z.prettifyError(result.error)}`, { exitCode: 2 })
}
