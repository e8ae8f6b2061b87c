import { posix } from "node:path"
import { Effect, Glob } from "effect"
import { commandLine, quoted } from "../languages/command-line.js"
import { languages } from "../languages/index.js"
import type { Files, Invocation } from "../languages/language.js"
import { folderOf, resolve } from "../languages/paths.js"
import { shellSteps, unknown } from "../languages/shell.js"
import { matcher } from "../paths.js"

/** Commands to follow, and the folder of the script that holds them, if one does. */
interface Source extends Invocation {
  readonly home?: string
}

const keyword = /^(?:if|then|elif|else|while|until|do|!|\{|\w+=.*)$/s
const shell = /^(?:sh|bash|dash|zsh|ksh|source|\.)$/
const interpreter = /^(?:ruby|perl|php|lua|Rscript|bats|pwsh)$/

/** Programs that run the rest of their words, with those of their options that take a value. */
const wrappers = new Map([
  ["env", "-u"],
  ["timeout", "-k -s --signal --kill-after"],
  ["nice", "-n"],
  ["xargs", "-n -P -I -L"],
  ...["exec", "time", "nohup", "xvfb-run"].map((name) => [name, ""] as const),
])

/** A script that calls itself with one more argument each time never repeats a command. */
const mostSources = 5000

export interface Scripts {
  /** The files of the repository that are run, directly or through scripts. Not those that are only read. */
  readonly found: ReadonlySet<string>
  /** Those that would be run, if they were there. */
  readonly absent: ReadonlySet<string>
  /** Whether a new file at this path would change what is run. */
  readonly isOverride: (path: string) => boolean
}

/** A shell's path, in which only `*` is a wildcard. */
const globOf = (path: string) => path.split("*").map(Glob.escape).join("*")

export const scriptsRunBy = Effect.fnUntraced(function* (
  invocation: Invocation,
  files: Files,
): Effect.fn.Return<Scripts> {
  const found = new Set<string>()
  const absent = new Set<string>()
  const overrides = new Set<string>()
  const sources = new Map<string, Source>()
  const follow = (source: Source) => {
    if (sources.size < mostSources) sources.set(JSON.stringify([source.folder, source.home, source.command]), source)
  }
  const add = (path: string): ReadonlyArray<string> => {
    const glob = !files.paths.has(path) && path.includes("*") ? Glob.make(path) : undefined
    const paths = glob ? [...files.paths].filter((file) => Glob.match(glob, file)) : files.paths.has(path) ? [path] : []
    for (const file of paths) found.add(file)
    if (!glob && paths.length === 0) absent.add(path)
    return paths
  }

  const runScript = Effect.fnUntraced(function* (word: string, folder: string, inShell: boolean) {
    for (const path of add(resolve(folder, word))) {
      const command = (yield* files.read(path)) ?? ""
      const isShell =
        inShell || (command.startsWith("#!") ? /^.*\b(ba|da|z|k)?sh\b/.test(command) : path.endsWith(".sh"))
      if (isShell) follow({ command, folder, home: folderOf(path) })
    }
  })

  const run = Effect.fnUntraced(function* ([first = "", ...args]: ReadonlyArray<string>, folder: string) {
    const program = posix.basename(first)
    if (first.includes("/")) yield* runScript(first, folder, false)
    const valued = wrappers.get(program)
    if (valued !== undefined) {
      follow({ command: quoted(commandLine(args, valued, 1).operands.slice(program === "timeout" ? 1 : 0)), folder })
    } else if (shell.test(program)) {
      const spread = args.flatMap((arg) =>
        /^-[a-z]+$/.test(arg) ? [...arg.slice(1)].map((flag) => `-${flag}`) : [arg],
      )
      const line = commandLine(spread, "-o -O", 1)
      const [operand = ""] = line.operands
      if (program === "source" || program === ".") overrides.add(resolve(folder, operand))
      if (line.has("-c")) follow({ command: operand, folder })
      else if (!line.has("-n")) yield* runScript(operand, folder, true)
    } else if (interpreter.test(program)) {
      const line = commandLine(args, "-I", 1)
      if (!line.has("-c", "-l", "-e")) add(resolve(folder, line.operands[0] ?? ""))
    }
    for (const { expand } of languages) {
      const expansion = expand && (yield* expand([program, ...args], folder, files))
      for (const path of expansion?.files ?? []) add(path)
      for (const path of expansion?.overrides ?? []) overrides.add(path)
      for (const next of expansion?.runs ?? []) follow(next)
    }
  })

  follow(invocation)
  // A Map's iterator also visits what is added on the way, and each key once.
  for (const source of sources.values()) {
    const outer: Array<string> = []
    let folder = source.folder
    // A variable at the start of a path nearly always holds the script's own folder, or the root.
    const guess = (word: string): string => {
      if (word !== unknown && !word.startsWith(`${unknown}/`)) return word
      const places = [source.home ?? folder, folder, ""].map((base) => resolve(base, `.${word.slice(1)}`))
      return `./${posix.relative(`/${folder}`, `/${places.find((path) => files.paths.has(path)) ?? places[0]}`)}`
    }
    for (const step of shellSteps(source.command)) {
      if (step === "(") outer.push(folder)
      else if (step === ")") folder = outer.pop() ?? folder
      else {
        const start = step.findIndex((word) => !keyword.test(word))
        const words = start === -1 ? [] : step.slice(start).map(guess)
        if (words[0] === "cd" || words[0] === "pushd") folder = resolve(folder, words.at(-1) ?? "")
        else yield* run(words, folder)
      }
    }
  }
  return { found, absent, isOverride: matcher([...overrides].map(globOf)) }
})
