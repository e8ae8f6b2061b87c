import { homedir } from "node:os"
import { dirname, extname, join, resolve } from "node:path"
import { ConfigProvider, Effect, FileSystem, Result } from "effect"
import { Jsonc, Yaml } from "effect/encoding"
import { type OptionKey, type Options, optionKeys, userKeys } from "#schemas"
import { Machine } from "#workspace"
import { decodeOptions } from "./decode-options.js"
import { refuse, type Task, type TaskGen } from "./errors.js"
import { decodeText, parsed, parseYaml, splitFrontMatter } from "./front-matter.js"

const largestFile = 2 ** 20

const readText = Effect.fnUntraced(function* (path: string): TaskGen<string> {
  const fs = yield* FileSystem.FileSystem
  const fail = (problem: string) => refuse("config", `${path} ${problem}.`)
  const unreadable = ({ reason }: { reason: { _tag: string } }) =>
    fail(reason._tag === "NotFound" ? "does not exist" : `cannot be read (${reason._tag})`)

  const { type, size } = yield* Effect.mapError(fs.stat(path), unreadable)
  if (type !== "File") return yield* fail("is not a regular file")
  if (Number(size) > largestFile) return yield* fail("is over the limit of 1 MiB")
  return yield* decodeText(path, yield* Effect.mapError(fs.readFile(path), unreadable))
})

export const readMissionFile = Effect.fnUntraced(function* (path: string): TaskGen<Options> {
  const read = readers[extname(path).toLowerCase()]
  if (!read) return yield* refuse("config", `${path}: a mission file must end in .md, .yaml or .json.`)
  const text = yield* readText(path)
  if (text.trim() === "") return yield* refuse("config", `${path} is empty.`)
  const options = yield* read(path, text)
  const beside = (one: string) => resolvePath(dirname(path), one)
  return {
    ...options,
    ...(options.repo && { repo: yield* beside(options.repo) }),
    ...(options.mount && { mount: yield* Effect.forEach(options.mount, beside) }),
  }
})

export const optionsInYaml = (path: string, text: string, allowed?: ReadonlyArray<OptionKey>): Task<Options> =>
  Effect.flatMap(parseYaml(path, text), (raw) => decodeOptions(raw, path, allowed))

const json = Effect.fnUntraced(function* (path: string, text: string): TaskGen<Options> {
  const raw = yield* parsed(path, text, Jsonc.parse(text))
  // JSON keeps only the last of two `check` keys. It is YAML too, and that parser objects.
  const strict = Yaml.parse(text)
  if (Result.isFailure(strict) && strict.failure.message.startsWith("Duplicate key")) yield* parsed(path, text, strict)
  return yield* decodeOptions(raw, path)
})

/** Keys under a title, or in TOML's fences. As part of the goal they would set nothing, and show a holdout. */
const strayFrontMatter = new RegExp(`^(---|\\+\\+\\+) *\\n(${optionKeys.join("|")}) *[:=]`, "m")

const markdown = Effect.fnUntraced(function* (path: string, text: string): TaskGen<Options> {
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
  ".yaml": optionsInYaml,
  ".yml": optionsInYaml,
  ".json": json,
}

/** Returns nothing when there is no such file. */
export const readConfig = Effect.fnUntraced(function* (
  path: string,
  allowed: ReadonlyArray<OptionKey>,
): TaskGen<Options | undefined> {
  const exists = (file: string) => FileSystem.FileSystem.use((fs) => Effect.orElseSucceed(fs.exists(file), () => false))
  if (yield* exists(path)) return yield* optionsInYaml(path, yield* readText(path), allowed)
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

export const userDefaults: Task<Options> = Effect.gen(function* () {
  return (yield* readConfig(join((yield* Machine).home, "config.yaml"), userKeys)) ?? {}
})

/** For a daemon that no shell started. Read each time, and never put in any process's environment. */
export const keysFile = Effect.fnUntraced(function* (kind: "model" | "store"): TaskGen<ConfigProvider.ConfigProvider> {
  const fs = yield* FileSystem.FileSystem
  const path = join((yield* Machine).home, "keys.env")
  if (!(yield* Effect.orElseSucceed(fs.exists(path), () => false))) return ConfigProvider.fromEnvRecord({})
  if (((yield* fs.stat(path)).mode & 0o077) !== 0)
    return yield* refuse(kind, `Other users can read ${path}, so it is not used. Run \`chmod 600 ${path}\`.`)
  return ConfigProvider.fromDotEnvContents(yield* fs.readFileString(path))
})

/** The variables that gateways' headers are filled from. They are secrets, whatever they are called. */
export const gatewayVariables: Task<ReadonlyArray<string>> = Effect.match(userDefaults, {
  onSuccess: (config) =>
    [...JSON.stringify(config["model-headers"] ?? {}).matchAll(/\$\{(\w+)\}/g)].map(([, name = ""]) => name),
  onFailure: () => [],
})
