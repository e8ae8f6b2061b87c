import { Predicate, Result } from "effect"
import { Jsonc, Toml } from "effect/encoding"

export type Table = Readonly<Record<string, unknown>>

export const asTable = (value: unknown): Table => (Predicate.isObject(value) ? value : {})

const parser =
  (parse: (text: string) => Result.Result<unknown, unknown>) =>
  (text: string): Table | undefined => {
    if (text.trim() === "") return {}
    const value = Result.getOrUndefined(parse(text.replace(/^\uFEFF/, "")))
    return Predicate.isObject(value) ? value : undefined
  }

/** Nothing for text that does not parse. A missing file is an empty table. */
export const parseJson: (text: string) => Table | undefined = parser(Jsonc.parse)
export const parseToml: (text: string) => Table | undefined = parser(Toml.parse)

/** The value under a dotted key. */
export const valueAt = (table: Table, key: string): unknown =>
  key.split(".").reduce<unknown>((value, part) => asTable(value)[part], table)

/** Equal for tables that differ only in the order of their keys, or in a part being empty rather than absent. */
export const canonical = (value: unknown): string =>
  JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === "bigint") return String(part)
    if (!Predicate.isObject(part)) return Array.isArray(part) && part.length === 0 ? undefined : part
    const entries = Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))
    return entries.length === 0 ? undefined : Object.fromEntries(entries)
  }) ?? ""

/** A fingerprint of these keys alone. It is "" when the manifest has none of them, as for a missing file. */
export const fingerprintOf = (table: Table, keys: ReadonlyArray<string>): string =>
  keys
    .map((key) => [key, canonical(valueAt(table, key))])
    .flatMap(([key, value]) => (value === "" ? [] : [`${key}=${value}`]))
    .join("\n")
