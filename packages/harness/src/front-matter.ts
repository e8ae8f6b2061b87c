import { Effect, Predicate, type Result, Schema } from "effect"
import { Yaml } from "effect/encoding"
import { listed } from "#wording"
import { type MissionsError, refuse } from "./errors.js"

type Reading<A> = Effect.fn.Return<A, MissionsError>

/** A file that a person wrote, without its BOM and with one kind of line ending. */
export const decodeText = (path: string, bytes: Uint8Array): Effect.Effect<string, MissionsError> =>
  Effect.try({
    try: () => new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n"),
    catch: () => refuse("config", `${path} is not UTF-8. Save it as UTF-8.`),
  })

export const parsed = (
  path: string,
  text: string,
  result: Result.Result<unknown, { message: string }>,
): Effect.Effect<unknown, MissionsError> =>
  Effect.mapError(Effect.fromResult(result), ({ message }) =>
    refuse("config", `${path}: ${message}.${adviceOn(text, message)}`),
  )

/** For what pasted text brings along, a parser blames the wrong thing or the wrong line. */
const adviceOn = (text: string, message: string): string => {
  if (text.startsWith("```")) return " Remove the ``` lines around it."
  const line = text.split("\n").findIndex((line) => line.includes("\u00a0")) + 1
  if (line > 0) return ` Line ${line} has a no-break space, which does not count as a space.`
  return /scalar|alias|tag|flow/.test(message) ? ' Put text in quotes if it has ": " or starts with punctuation.' : ""
}

/** YAML, unless it would lose part of what the writer meant for text. */
export const parseYaml = Effect.fnUntraced(function* (path: string, text: string): Reading<unknown> {
  const raw = yield* parsed(path, text, Yaml.parse(text))
  // In `goal: Fix issue #12`, YAML sees a comment where the writer meant none.
  const texts = Object.values(raw ?? {})
    .flat()
    .filter(Predicate.isString)
  for (const { index } of text.matchAll(/(?<! ) +#\d/g)) {
    const cut = texts.find((value) => text.endsWith(` ${value}`, index))
    if (cut)
      return yield* refuse("config", `${path}: the # after "${cut}" would start a comment. Put the text in quotes.`)
  }
  return raw
})

export interface Document<Fields = unknown> {
  readonly fields: Fields
  readonly body: string
}

/** Nothing for Markdown that does not start with front matter. */
export const splitFrontMatter = Effect.fnUntraced(function* (
  path: string,
  text: string,
): Reading<Document | undefined> {
  const lines = text.split("\n")
  const trimmed = lines.map((line) => line.trimEnd())
  const opening = trimmed.findIndex((line) => line !== "")
  if (trimmed[opening]?.trim() !== "---") return undefined
  const closing = trimmed.findIndex((line, index) => index > opening && (line === "---" || line === "..."))
  if (closing < 0) return yield* refuse("config", `${path}: the front matter has no closing ---.`)
  // The opening fence is blanked and not cut, so that an error's line number is the file's.
  const fields = yield* parseYaml(path, lines.slice(0, closing).with(opening, "").join("\n"))
  return { fields, body: lines.slice(closing + 1).join("\n") }
})

/** One key of front matter. It may be left out if its schema takes `undefined`. */
export interface Field {
  readonly schema: Schema.Codec<unknown, unknown>
  /** Completes "must be". */
  readonly expects: string
}

type Decoded<F extends Record<string, Field>> = { readonly [K in keyof F]: F[K]["schema"]["Type"] }

/** Markdown with front matter of these keys. Each error names the file and the field. */
export const readFrontMatter = Effect.fnUntraced(function* <F extends Record<string, Field>>(
  path: string,
  text: string,
  keys: F,
  { otherKeys = "refuse" }: { readonly otherKeys?: "refuse" | "ignore" } = {},
): Reading<Document<Decoded<F>>> {
  const fail = (problem: string) => refuse("config", `${path}: ${problem}`)
  const known = `The keys are ${listed(Object.keys(keys))}.`
  const document = yield* splitFrontMatter(path, text)
  const raw = document?.fields ?? {}
  if (!document || !Predicate.isObject(raw))
    return yield* fail(`it must start with front matter, which is YAML between two --- lines. ${known}`)
  const unknown = Object.keys(raw).find((key) => !Object.hasOwn(keys, key))
  if (unknown !== undefined && otherKeys === "refuse") return yield* fail(`"${unknown}" is not a key. ${known}`)

  const fields: Record<string, unknown> = {}
  for (const [key, { schema, expects }] of Object.entries(keys)) {
    const value = raw[key]
    fields[key] = yield* Effect.mapError(Schema.decodeUnknownEffect(schema)(value), () =>
      value === undefined || value === null
        ? fail(`${key} is ${value === null ? "empty" : "missing"}. It must be ${expects}.`)
        : fail(`${key} must be ${expects}, not ${JSON.stringify(value).slice(0, 80)}.`),
    )
  }
  return { fields: fields as Decoded<F>, body: document.body.trim() }
})
