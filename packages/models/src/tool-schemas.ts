import { type JsonSchema, Predicate } from "effect"
import type { ToolSignature } from "#core"
import type { Fault } from "./fault.js"

type Schema = JsonSchema.JsonSchema

/**
 * Services want a plain object schema with `properties`, even from a tool that takes nothing. Alternatives at the top are
 * merged, which asks less than the tool does. It still checks its input.
 */
export const parametersOf = ({ inputSchema }: ToolSignature): { type: "object"; [keyword: string]: unknown } => {
  const { anyOf, oneOf, allOf, not: _, enum: __, const: ___, $ref: ____, ...rest } = resolved(inputSchema, inputSchema)
  const branches = (list: unknown) =>
    Array.isArray(list) ? list.filter(Predicate.isObject).map((branch) => resolved(branch, inputSchema)) : []
  const [all, some] = [
    [rest, ...branches(allOf)],
    [...branches(anyOf), ...branches(oneOf)],
  ]

  const named = [...all, ...some].flatMap(({ properties }) => Object.entries(properties ?? {}))
  const properties = [...Map.groupBy(named, ([name]) => name)].map(([name, entries]) => {
    const forms = [...new Map(entries.map(([, form]) => [JSON.stringify(form), form])).values()]
    return [name, forms.length === 1 ? forms[0] : { anyOf: forms }]
  })
  const inEach = requiredBy(some[0]).filter((name) => some.every((branch) => requiredBy(branch).includes(name)))
  const required = [...new Set([...all.flatMap(requiredBy), ...inEach])]
  return {
    ...rest,
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  }
}

const requiredBy = (schema: Schema | undefined): Array<unknown> =>
  Array.isArray(schema?.required) ? schema.required : []

const resolved = (schema: Schema, root: Schema): Schema => {
  const [, place = "", name = ""] = /^#\/(\$defs|definitions)\/(.+)$/.exec(String(schema.$ref)) ?? []
  const definitions = root[place]
  const target = Predicate.hasProperty(definitions, name) ? definitions[name] : undefined
  return Predicate.isObject(target) ? { ...schema, ...target } : schema
}

/**
 * The tool of an MCP server for which a request was refused. Services give its name or its place in the list.
 * A tool of the program's own is never blamed, since that is its author's to mend.
 */
export const blamedTool = ({ kind, detail }: Fault, tools: ReadonlyArray<ToolSignature>): string | undefined => {
  if (kind !== "refused") return undefined
  const place = [...detail.matchAll(/(?:tools|function_declarations)[.[](\d+)/g)].at(-1)?.[1]
  const words: ReadonlyArray<string> = detail.match(/[\w-]+/g) ?? []
  const blamed =
    tools[Number(place)] ?? tools.find(({ name }) => words.includes(name) && /schema|parameters/i.test(detail))
  return blamed?.name.includes("__") ? blamed.name : undefined
}
