import { homedir } from "node:os"
import { dirname, extname, resolve } from "node:path"
import { Effect, FileSystem, Predicate, Result } from "effect"
import { Jsonc, Yaml } from "effect/encoding"
import { Machine, refuse, type Steps, type Task } from "./machine.js"
import { decodeOptions, type OptionKey, type Options, optionKeys } from "./options.js"

const largestFile = 2 ** 20

const readText = Effect.fnUntraced(function* (path: string): Steps<string> {
  const fs = yield* FileSystem.FileSystem
  const fail = (problem: string) => refuse("config", `${path} ${problem}.`)
  const unreadable = ({ reason }: { reason: { _tag: string } }) =>
    fail(reason._tag === "NotFound" ? "does not exist" : `cannot be read (${reason._tag})`)

  const { type, size } = yield* Effect.mapError(fs.stat(path), unreadable)
  if (type !== "File") return yield* fail("is not a regular file")
  if (Number(size) > largestFile) return yield* fail("is over the limit of 1 MiB")
  const bytes = yield* Effect.mapError(fs.readFile(path), unreadable)
  const text = yield* Effect.try({
    try: () => new TextDecoder("utf-8", { fatal: true }).decode(bytes),
    catch: () => fail("is not UTF-8. Save it as UTF-8"),
  })
  return text.replace(/\r\n?/g, "\n")
})

export const readMissionFile = Effect.fnUntraced(function* (path: string): Steps<Options> {
  const read = readers[extname(path).toLowerCase()]
  if (!read) return yield* refuse("config", `${path}: a mission file must end in .md, .yaml or .json.`)
  const text = yield* readText(path)
  if (text.trim() === "") return yield* refuse("config", `${path} is empty.`)
  const options = yield* read(path, text)
  return options.repo ? { ...options, repo: yield* resolvePath(dirname(path), options.repo) } : options
})

const parsed = (path: string, text: string, result: Result.Result<unknown, { message: string }>): Task<unknown> =>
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

const yaml = Effect.fnUntraced(function* (
  path: string,
  text: string,
  allowed?: ReadonlyArray<OptionKey>,
): Steps<Options> {
  const raw = yield* parsed(path, text, Yaml.parse(text))
  const options = yield* decodeOptions(raw, path, allowed)
  // In `goal: Fix issue #12`, YAML sees a comment where the writer meant none.
  const texts = Object.values(options).flat().filter(Predicate.isString)
  for (const { index } of text.matchAll(/(?<! ) +#\d/g)) {
    const cut = texts.find((value) => text.endsWith(` ${value}`, index))
    if (cut)
      return yield* refuse("config", `${path}: the # after "${cut}" would start a comment. Put the text in quotes.`)
  }
  return options
})

const json = Effect.fnUntraced(function* (path: string, text: string): Steps<Options> {
  const raw = yield* parsed(path, text, Jsonc.parse(text))
  // JSON keeps only the last of two `check` keys. It is YAML too, and that parser objects.
  const strict = Yaml.parse(text)
  if (Result.isFailure(strict) && strict.failure.message.startsWith("Duplicate key")) yield* parsed(path, text, strict)
  return yield* decodeOptions(raw, path)
})

/** Keys under a title, or in TOML's fences. As part of the goal they would set nothing, and show a holdout. */
const strayFrontMatter = new RegExp(`^(---|\\+\\+\\+) *\\n(${optionKeys.join("|")}) *[:=]`, "m")

const markdown = Effect.fnUntraced(function* (path: string, text: string): Steps<Options> {
  const lines = text.split("\n")
  const trimmed = lines.map((line) => line.trimEnd())
  const opening = trimmed.findIndex((line) => line !== "")
  if (trimmed[opening]?.trim() !== "---") {
    if (!strayFrontMatter.test(text)) return yield* decodeOptions({ goal: text }, path)
    return yield* refuse("config", `${path}: front matter must be YAML between two --- lines, at the top of the file.`)
  }
  const closing = trimmed.findIndex((line, index) => index > opening && (line === "---" || line === "..."))
  if (closing < 0) return yield* refuse("config", `${path}: the front matter has no closing ---.`)

  // The opening fence is blanked and not cut, so that an error's line number is the file's.
  const options = yield* yaml(path, lines.slice(0, closing).with(opening, "").join("\n"))
  const body = lines.slice(closing + 1).join("\n")
  if (body.trim() === "") return options
  if (options.goal) return yield* refuse("config", `${path} has a goal in its front matter and another in its body.`)
  return { ...options, ...(yield* decodeOptions({ goal: body }, path)) }
})

const readers: Readonly<Record<string, (path: string, text: string) => Task<Options>>> = {
  ".md": markdown,
  ".markdown": markdown,
  ".yaml": yaml,
  ".yml": yaml,
  ".json": json,
}

/** Returns nothing when there is no such file. */
export const readConfig = Effect.fnUntraced(function* (
  path: string,
  allowed: ReadonlyArray<OptionKey>,
): Steps<Options | undefined> {
  const exists = (file: string) => FileSystem.FileSystem.use((fs) => Effect.orElseSucceed(fs.exists(file), () => false))
  if (yield* exists(path)) return yield* yaml(path, yield* readText(path), allowed)
  const misnamed = path.replace(/\.yaml$/, ".yml")
  return (yield* exists(misnamed))
    ? yield* refuse("config", `${misnamed} would be ignored. Name it config.yaml.`)
    : undefined
})

/** No shell has seen a path in a file, so `~` is still there. */
export const resolvePath = (from: string, path: string): Task<string> =>
  Machine.useSync(({ env }) =>
    resolve(
      from,
      path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => env.HOME ?? homedir()),
    ),
  )
