import { homedir } from "node:os"
import { dirname, extname, resolve } from "node:path"
import { Effect, FileSystem, Result } from "effect"
import { Jsonc, Yaml } from "effect/encoding"
import { decodeText, parsed, parseYaml, splitFrontMatter } from "./front-matter.js"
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
  return yield* decodeText(path, yield* Effect.mapError(fs.readFile(path), unreadable))
})

export const readMissionFile = Effect.fnUntraced(function* (path: string): Steps<Options> {
  const read = readers[extname(path).toLowerCase()]
  if (!read) return yield* refuse("config", `${path}: a mission file must end in .md, .yaml or .json.`)
  const text = yield* readText(path)
  if (text.trim() === "") return yield* refuse("config", `${path} is empty.`)
  const options = yield* read(path, text)
  return options.repo ? { ...options, repo: yield* resolvePath(dirname(path), options.repo) } : options
})

const yaml = (path: string, text: string, allowed?: ReadonlyArray<OptionKey>): Task<Options> =>
  Effect.flatMap(parseYaml(path, text), (raw) => decodeOptions(raw, path, allowed))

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
  const document = yield* splitFrontMatter(path, text)
  if (!document) {
    if (!strayFrontMatter.test(text)) return yield* decodeOptions({ goal: text }, path)
    return yield* refuse("config", `${path}: front matter must be YAML between two --- lines, at the top of the file.`)
  }
  const { fields, body } = document
  const options = yield* decodeOptions(fields, path)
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
