import { homedir } from "node:os"
import { dirname, extname, resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import { Jsonc, Yaml } from "effect/encoding"
import { Machine, refuse, type Steps, type Task } from "./machine.js"
import { decodeOptions, type OptionKey, type Options } from "./options.js"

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

const parsed = (path: string, result: ReturnType<typeof Yaml.parse>): Task<unknown> =>
  Effect.mapError(Effect.fromResult(result), ({ message }) => refuse("config", `${path}: ${message}`))

export const readMissionFile = Effect.fnUntraced(function* (path: string): Steps<Options> {
  const extension = extname(path).toLowerCase()
  const read = readers[extension]
  if (!read) return yield* refuse("config", `${path}: a mission file must end in .md, .yaml or .json.`)
  const options = yield* read(path, yield* readText(path))
  return options.repo ? { ...options, repo: yield* resolvePath(dirname(path), options.repo) } : options
})

const yaml = (path: string, text: string, allowed?: ReadonlyArray<OptionKey>) =>
  Effect.flatMap(parsed(path, Yaml.parse(text)), (raw) => decodeOptions(raw, path, allowed))

const json = (path: string, text: string) =>
  Effect.flatMap(parsed(path, Jsonc.parse(text)), (raw) => decodeOptions(raw, path))

const markdown = Effect.fnUntraced(function* (path: string, text: string): Steps<Options> {
  const [whole = "", front = "", fence] =
    /^(\s*---[ \t]*$.*?)(?:(^(?:---|\.\.\.)[ \t]*$)|(?!.))/ms.exec(
      text.startsWith("---", text.search(/\S/)) ? text : "",
    ) ?? []
  if (whole !== "" && fence === undefined)
    return yield* refuse("config", `${path}: the front matter has no closing ---.`)
  // The opening fence is blanked and not cut, so that an error's line number is the file's.
  const options = yield* yaml(path, front.replace("---", ""))
  const body = text.slice(whole.length).trim()
  if (body === "") return options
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
