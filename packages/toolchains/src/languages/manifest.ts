import { Effect, Predicate, Result } from "effect"
import { Jsonc, Toml } from "effect/encoding"
import type { Graft } from "./language.js"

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
const valueAt = (table: Table, key: string): unknown =>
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

const withValue = (table: Table, [key = "", ...rest]: ReadonlyArray<string>, value: unknown): Table => {
  const { [key]: old, ...others } = table
  const part = rest.length === 0 ? value : withValue(asTable(old), rest, value)
  const isEmptied = rest.length > 0 && Object.keys(asTable(part)).length === 0
  return part === undefined || isEmptied ? others : { ...table, [key]: part }
}

const union = (ours: unknown, theirs: unknown): unknown =>
  Array.isArray(theirs) ? [...new Set([...(Array.isArray(ours) ? ours : []), ...theirs])] : ours

const inOrder = (value: unknown) => JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part))

/** `keys` are the yardstick's. `lists`, such as a workspace's members, may grow and may not shrink. */
type GraftOfKeys = (keys: ReadonlyArray<string>, lists?: ReadonlyArray<string>) => Graft

/** A program keeps its settings under its own name, after `prefix`. */
const graftKeys =
  (
    parse: typeof parseJson,
    prefix: string,
    print: (table: Table, source: string) => Effect.Effect<string>,
  ): GraftOfKeys =>
  (known, lists = []) =>
    Effect.fnUntraced(function* (source, yardstick, unknown = []) {
      const keys = [...known, ...unknown.map((program) => prefix + program)]
      const [ours, theirs] = [parse(source), parse(yardstick)]
      // The tool may accept what this parser does not, so nothing of such a file can be trusted.
      if (!ours) return yardstick || source
      if (!theirs) return source
      const wanted = (key: string) =>
        lists.includes(key) ? union(valueAt(ours, key), valueAt(theirs, key)) : valueAt(theirs, key)
      // Not `canonical`: to a runner, the order of keys can matter, and an empty list is not an absent one.
      const changed = [...keys, ...lists].filter((key) => inOrder(valueAt(ours, key)) !== inOrder(wanted(key)))
      if (changed.length === 0) return source
      return yield* print(
        changed.reduce((table, key) => withValue(table, key.split("."), wanted(key)), ours),
        source,
      )
    })

export const graftJson: GraftOfKeys = graftKeys(parseJson, "", (table, source) =>
  Effect.succeed(`${JSON.stringify(table, null, /^[ \t]+/m.exec(source)?.[0] ?? 2)}\n`),
)

/** By value rather than by section, since TOML has several ways to write one key. */
export const graftToml: GraftOfKeys = graftKeys(parseToml, "tool.", (table) =>
  Effect.promise(async () => (await import("smol-toml")).stringify(table)),
)

/** A fingerprint of a TOML lockfile's packages, less the versions of the repository's own. */
export const lockedTomlPackages = (lock: Table, isOwn: (entry: Table) => boolean): string =>
  canonical(
    [lock.package ?? []]
      .flat()
      .map(asTable)
      .map((entry) => (isOwn(entry) ? { ...entry, version: undefined } : entry)),
  )
