import { basename, dirname, isAbsolute, join, normalize, relative } from "node:path"
import { Array as Arrays, Effect, Fiber, FileSystem, Schema, Stream } from "effect"
import { ChildProcess } from "effect/process"
import { defineTool } from "#core"
import { bracketReadings, isWithin, matcher } from "#toolchains"
import { Workspace } from "#workspace"
import { argument, type BuiltIn } from "./built-in.js"
import { locate } from "./locate.js"
import { explained, failure, ToolFailure } from "./tool-failure.js"

const Input = Schema.Struct({
  pattern: argument(),
  path: Schema.optionalKey(argument({ description: "Where to look. By default, the working folder" })),
})
const meta = { mutation: "readonly", capabilities: ["fs.read"] } as const
const mostLines = 500

export const glob: BuiltIn = defineTool({
  name: "glob",
  description: "List the files whose paths match a glob, such as *.py or src/**/*.ts. Ignored files are left out.",
  input: Input,
  failure: ToolFailure,
  meta,
  execute: (input) => explained(listFiles(input), input),
})

const listFiles = Effect.fnUntraced(function* ({ pattern, path }: typeof Input.Type) {
  const { origin } = yield* Workspace
  const local = isAbsolute(pattern) ? relative(`/${origin.folder}`, `/${(yield* locate(pattern)).path}`) : pattern
  const matches = matcher(bracketReadings(pattern.includes("/") ? normalize(local) : `**/${local}`))
  return yield* ripgrep(path, ["--files"], matches)
})

export const grep: BuiltIn = defineTool({
  name: "grep",
  description: "Find the lines that match a regular expression, as path:line:text. Ignored files are left out.",
  input: Schema.Struct({
    ...Input.fields,
    context: Schema.optionalKey(Schema.Natural.annotate({ description: "How many lines to show around each" })),
  }),
  failure: ToolFailure,
  meta,
  execute: (input) => {
    const format = ["--with-filename", "--line-number", "--max-columns=400", "--max-columns-preview", "--crlf"]
    return explained(
      ripgrep(
        input.path,
        [
          ...format,
          `--context=${input.context ?? 0}`,
          "--no-context-separator",
          "--field-context-separator=:",
          `--regexp=${input.pattern}`,
        ],
        () => true,
      ),
      input,
    )
  },
})

/** Each line of the result starts with a path that the other tools accept. */
const ripgrep = Effect.fnUntraced(function* (
  where: string | undefined,
  args: ReadonlyArray<string>,
  keep: (line: string) => boolean,
) {
  const { origin } = yield* Workspace
  const { path, real } = yield* locate(where ?? ".")
  const { type } = yield* (yield* FileSystem.FileSystem).stat(real)
  if (type !== "File" && type !== "Directory") return yield* failure(`${where} is neither a file nor a folder.`)
  const [cwd, folder, target] = type === "File" ? [dirname(real), dirname(path), basename(real)] : [real, path, "."]
  const prefix = relative(`/${origin.folder}`, `/${folder}`)

  const skipped = type === "File" ? [] : yield* trackedButIgnored(real, path)
  const shown = (line: string) => (prefix === "" ? line : `${prefix}/${line}`)
  const lines: Array<string> = []
  let problem = ""
  for (const targets of [[target], ...Arrays.chunksOf(skipped, 200)]) {
    const { output, errors } = yield* startRipgrep(cwd, args, targets)
    const found = Stream.filter(output, (line) => keep(line) || keep(shown(line)))
    lines.push(...(yield* Stream.runCollect(Stream.take(found, mostLines + 1))).map(shown))
    if (lines.length > mostLines)
      return `${lines.slice(0, mostLines).join("\n")}\n[There are more. Narrow the pattern or the path.]`
    problem ||= (yield* Fiber.join(errors)).trim()
  }
  if (lines.length > 0) return lines.join("\n")
  return problem === "" ? "No matches." : yield* failure(problem)
}, Effect.scoped)

/** Git keeps a file that it tracks whatever the ignore rules say, but ripgrep knows only the rules. Paths are from `real`. */
const trackedButIgnored = Effect.fnUntraced(function* (real: string, folder: string) {
  const fs = yield* FileSystem.FileSystem
  const { origin, vault } = yield* Workspace
  const seen = new Set(yield* Stream.runCollect((yield* startRipgrep(real, ["--files"], ["."])).output))
  const unseen = [...(yield* vault.files(origin.base)).paths]
    .flatMap((path) => (isWithin(folder, path) ? [folder === "" ? path : path.slice(folder.length + 1)] : []))
    .filter((path) => !seen.has(path))
  // Ripgrep follows a link that it is given by name, and the agent may have put one there.
  const isPlainFile = (path: string) =>
    Effect.zipWith(fs.realPath(path), fs.stat(path), (found, { type }) => found === path && type === "File")
  return yield* Effect.filter(unseen, (path) => Effect.orElseSucceed(isPlainFile(join(real, path)), () => false))
})

const startRipgrep = Effect.fnUntraced(function* (
  cwd: string,
  args: ReadonlyArray<string>,
  targets: ReadonlyArray<string>,
) {
  const { rgPath } = yield* Effect.promise(() => import("@vscode/ripgrep"))
  // This runs outside the sandbox, where an ignore file may be a link to any file, and a complaint would quote it.
  const ignoring = ["--no-ignore-dot", "--no-ignore-global", "--no-ignore-messages", "--hidden", "--glob=!.git"]
  const words = ["--no-config", "--sort=path", ...ignoring, ...args, "--", ...targets.map((path) => `./${path}`)]
  const child = yield* ChildProcess.make(rgPath, words, { cwd, env: {}, stdin: "ignore" })
  return {
    output: child.stdout.pipe(
      Stream.decodeText(),
      Stream.splitLines,
      Stream.map((line) => line.replace(/^(\.\/)+/, "")),
    ),
    errors: yield* Effect.forkChild(Stream.mkString(Stream.decodeText(child.stderr))),
  }
})
