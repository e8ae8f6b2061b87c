import { Option, Predicate, Schema } from "effect"
import type { Tool } from "#core"

const parseJson = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Json))

/** `undefined` among them stands for a type that is not spelled out, and so may be any. */
const typesOf = (schema: unknown): ReadonlyArray<unknown> => {
  if (!Predicate.isObject(schema)) return [undefined]
  const own = schema.type ?? (Array.isArray(schema.anyOf) ? schema.anyOf.flatMap(typesOf) : undefined)
  return [own, schema.nullable ? "null" : []].flat()
}

/**
 * Many models send `null` for a field that they mean to leave out, and a number, a switch or a list as text. Where the
 * tool's schema rules out what was sent, it is read as what was meant.
 */
export const lenient = <T extends Tool>(tool: T): T => {
  const properties = new Map(Object.entries(tool.inputSchema.properties ?? {}))
  const asMeant = ([key, value]: [string, unknown]): Array<[string, unknown]> => {
    const types = typesOf(properties.get(key))
    if (types.includes(undefined)) return [[key, value]]
    if (value === null) return types.includes("null") ? [[key, value]] : []
    const isMistyped = Predicate.isString(value) && !types.includes("string") && !/\d{16}/.test(value)
    const json = isMistyped ? parseJson(value.replace(/^(True|False)$/, (word) => word.toLowerCase())) : Option.none()
    return [[key, Option.getOrElse(json, () => value)]]
  }
  return {
    ...tool,
    decode: (raw) =>
      tool.decode(Predicate.isObject(raw) ? Object.fromEntries(Object.entries(raw).flatMap(asMeant)) : raw),
  }
}
