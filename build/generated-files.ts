// The files that follow from code: the CRDs, the field tables in docs/, and the chart's CRDs, schema and dashboards.
import { readFile } from 'node:fs/promises'
import { stringify } from 'yaml'
import { definition, kinds, openApiSchema, plural, type Kind, type Schema } from '../crds/definitions.ts'
import { dashboards } from './dashboards.ts'
import { valuesSchema } from './values-schema.ts'

const NOTICE = 'Generated from crds/ by `npm run generate`.'
const TABLE = /<!-- fields:[^]*<!-- end of fields -->/

function typeName(schema: Schema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ')
  return schema.type === 'array' ? 'list' : (schema.type ?? 'quantity')
}

/** One row for each described field. */
function rows(schema: Schema, path: string): string[] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    if (!field.description) return []
    const required = schema.required?.includes(name) && path.startsWith('spec') ? ', required' : ''
    const fallback = field.default === undefined ? '' : ` Default: \`${JSON.stringify(field.default)}\`.`
    const row = `| \`${path}.${name}\` | ${typeName(field)}${required} | ${field.description}${fallback} |`
    return [row, ...rows(field, `${path}.${name}`)]
  })
}

function fieldTable(kind: Kind): string {
  return [
    `<!-- fields: ${NOTICE} -->`,
    '| Field | Type | Meaning |',
    '|---|---|---|',
    ...rows(openApiSchema(kind.spec), 'spec'),
    ...rows(openApiSchema(kind.status), 'status'),
    '<!-- end of fields -->',
  ].join('\n')
}

/** Each file's path, from the project's root, and what it should hold. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const files = new Map<string, string>()
  for (const kind of kinds) {
    const yaml = `# ${NOTICE}\n${stringify(definition(kind), { lineWidth: 0, aliasDuplicateObjects: false, version: '1.1' })}`
    files.set(`crds/${plural(kind)}.yaml`, yaml)
    files.set(`charts/archivebox-agent/templates/crds/${plural(kind)}.yaml`, yaml)
    const page = `docs/${kind.kind.toLowerCase()}.md`
    files.set(
      page,
      (await readFile(page, 'utf8')).replace(TABLE, () => fieldTable(kind)),
    )
  }
  for (const [name, content] of Object.entries({ 'values.schema.json': valuesSchema, ...dashboards }))
    files.set(`charts/archivebox-agent/${name}`, `${JSON.stringify(content, null, 2)}\n`)
  return files
}
