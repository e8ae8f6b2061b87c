import { posix } from "node:path"
import { Effect, Glob } from "effect"
import { isNamedAsTest } from "./file-names.js"
import { matcher } from "./globs.js"
import { commandLine, quoted } from "./languages/command-line.js"
import type { Expansion, Files, Invocation } from "./languages/language.js"
import { shellCommands, unknown } from "./languages/shell.js"
import { folderOf, resolve } from "./paths.js"
import { Toolchains } from "./toolchains.js"

/** A command that does its own work, and runs no other that can be seen. */
export interface Program {
  readonly name: string
  readonly words: ReadonlyArray<string>
  readonly isKnown: boolean
  /** Whether it is a test runner, a test, or something that could be either. */
  readonly mayTest: boolean
  readonly goingOn: Expansion["goingOn"] | undefined
}

export interface Scripts {
  /** The files of the repository that are run, directly or through scripts. Not those that are only read. */
  readonly found: ReadonlySet<string>
  /** Those that would be run, if they were there. */
  readonly absent: ReadonlySet<string>
  /** Whether a new file at this path would change what is run. */
  readonly isOverride: (path: string) => boolean
  /** In the order in which they would run. */
  readonly programs: ReadonlyArray<Program>
  /** The text of each script that was followed. */
  readonly commands: ReadonlyArray<string>
}

const shell = /^(?:sh|bash|dash|zsh|ksh|source|\.)$/
const interpreter = /^(?:perl|lua|Rscript|bats|pwsh|prove)$/

/** Programs that run the rest of their words, with those of their options that take a value. */
const wrappers = new Map([
  ["env", "-u"],
  ["timeout", "-k -s --signal --kill-after"],
  ["nice", "-n"],
  ["xargs", "-n -P -I -L"],
  ...["exec", "time", "nohup", "xvfb-run", "valgrind", "eval"].map((name) => [name, ""] as const),
])

/** A script that calls itself with one more argument each time never repeats a command. */
const mostScripts = 5000

/** A shell's path, in which only `*` is a wildcard. */
const globOf = (path: string) => path.split("*").map(Glob.escape).join("*")

/** What the languages say that a simple command does. The first that knows its program has the say. */
export const expansionOf = Effect.fnUntraced(function* (
  [first = "", ...args]: ReadonlyArray<string>,
  folder: string,
  files: Files,
): Effect.fn.Return<Expansion | undefined> {
  const [program, { languages }] = [posix.basename(first), yield* Toolchains]
  for (const { expand } of languages) {
    const expansion = expand && (yield* expand([program, ...args], folder, files))
    if (expansion) return expansion
  }
  return languages.some(({ tools }) => tools?.includes(program)) ? { runs: [], files: [] } : undefined
})

export const scriptsRunBy = Effect.fnUntraced(function* (
  invocation: Invocation,
  files: Files,
): Effect.fn.Return<Scripts> {
  const { kindOf } = yield* Toolchains
  const [found, absent, overrides, followed] = [
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
  ]
  const programs: Array<Program> = []

  const add = (path: string): ReadonlyArray<string> => {
    const glob = !files.paths.has(path) && path.includes("*") ? Glob.make(path) : undefined
    const paths = glob ? [...files.paths].filter((file) => Glob.match(glob, file)) : files.paths.has(path) ? [path] : []
    for (const file of paths) found.add(file)
    if (!glob && paths.length === 0) absent.add(path)
    return paths
  }
  const isTest = (path: string) => kindOf(path, invocation.folder).test || isNamedAsTest(path)

  /** Says whether it was a shell's script, and so has been followed. */
  const runScript = Effect.fnUntraced(function* (
    word: string,
    folder: string,
    inShell: boolean,
  ): Effect.fn.Return<boolean> {
    for (const path of add(resolve(folder, word))) {
      const command = (yield* files.read(path)) ?? ""
      inShell ||= command.startsWith("#!") ? /^.*\b(ba|da|z|k)?sh\b/.test(command) : path.endsWith(".sh")
      if (inShell) yield* follow({ command, folder }, folderOf(path))
    }
    return inShell
  })

  const run = Effect.fnUntraced(function* (words: ReadonlyArray<string>, folder: string): Effect.fn.Return<void> {
    const [first = "", ...args] = words
    const name = posix.basename(first)
    const ran = (isKnown: boolean, mayTest: boolean, goingOn?: Program["goingOn"]) =>
      void programs.push({ name, words, isKnown, mayTest, goingOn })
    const valued = wrappers.get(name)
    if (valued !== undefined) {
      const { operands } = commandLine(args, valued, 1)
      return yield* follow({
        command: quoted(operands.slice(name === "timeout" ? 1 : 0)).replace(/^(?:'?\w+=\S*\s+)+/, ""),
        folder,
      })
    }
    if (shell.test(name)) {
      const spread = args.flatMap((arg) =>
        /^-[a-z]+$/.test(arg) ? [...arg.slice(1)].map((flag) => `-${flag}`) : [arg],
      )
      const line = commandLine(spread, "-o -O", 1)
      const [operand = ""] = line.operands
      if (name === "source" || name === ".") overrides.add(resolve(folder, operand))
      if (line.has("-c")) yield* follow({ command: operand, folder })
      else if (!line.has("-n")) yield* runScript(operand, folder, true)
      return
    }
    if (interpreter.test(name)) {
      const line = commandLine(args, "-I", 1)
      const path = resolve(folder, line.operands[0] ?? "")
      if (!line.has("-c", "-l", "-e")) add(path)
      return ran(true, name === "prove" || isTest(path))
    }
    const path = resolve(folder, first)
    const isOwn = first.includes("/") && !/^(\.\.)?\/|(^|\/)\.?bin\/|\uFFFC/.test(path)
    // The repository's own `./test` is not the shell's, but its `./gradlew` is Gradle.
    const expansion =
      (isOwn || files.paths.has(path)) && !/^(mvn|gradle)w$/.test(name) && first.includes("/")
        ? undefined
        : yield* expansionOf(words, folder, files)
    if (!expansion) {
      if (first.includes("/") && (yield* runScript(first, folder, false))) return
      // A program in the repository is frozen, or else has just been built from it.
      return found.has(path) ? ran(true, isTest(path)) : ran(isOwn, true)
    }
    if (first.includes("/") && files.paths.has(path)) add(path)
    for (const file of expansion.files) add(file)
    for (const file of expansion.overrides ?? []) overrides.add(file)
    for (const next of expansion.runs) yield* follow(next)
    if (expansion.runs.length === 0) ran(true, expansion.tests ?? expansion.files.some(isTest), expansion.goingOn)
  })

  /** `home` is the folder of the script that holds the commands, if one does. */
  const follow = Effect.fnUntraced(function* ({ command, folder }: Invocation, home?: string): Effect.fn.Return<void> {
    const key = JSON.stringify([folder, home, command])
    if (followed.has(key) || followed.size >= mostScripts) return
    followed.add(key)
    const outer: Array<string> = []
    // A variable at the start of a path nearly always holds the script's own folder, or the root.
    const guess = (word: string, index: number): string => {
      if (!word.startsWith(`${unknown}/`) && (word !== unknown || index === 0)) return word
      const places = [home ?? folder, folder, ""].map((base) => resolve(base, `.${word.slice(1)}`))
      return `./${posix.relative(`/${folder}`, `/${places.find((path) => files.paths.has(path)) ?? places[0]}`)}`
    }
    for (const step of yield* shellCommands(command)) {
      if (step === "(") outer.push(folder)
      else if (step === ")") folder = outer.pop() ?? folder
      else if (step[0] === "cd" || step[0] === "pushd") folder = resolve(folder, guess(step.at(-1) ?? "", 1))
      else yield* run(step.map(guess), folder)
    }
  })

  yield* follow(invocation)
  return { found, absent, isOverride: matcher([...overrides].map(globOf)), programs, commands: [...followed] }
})
