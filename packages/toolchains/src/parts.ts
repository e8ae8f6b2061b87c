// A check stops at its first failure. Where that failure may be forgiven, the rest must be run all the same.

import { posix } from "node:path"
import { Effect } from "effect"
import { quoted } from "./languages/command-line.js"
import { utilities } from "./languages/conventions.js"
import type { Files, Invocation } from "./languages/language.js"
import { chainOf } from "./languages/shell.js"
import { resolve } from "./paths.js"
import { expansionOf, scriptsRunBy } from "./scripts.js"

/** A part of a check that can be run alone. */
export interface Part extends Invocation {
  /** As it is written. */
  readonly name: string
  /** What it leaves unrun when a test in it fails. */
  readonly unrun: ReadonlyArray<string>
}

/** These leave something for the commands after them, and so go before each. */
const setting = /^(cd|pushd|export|source|\.|set|unset|ulimit|umask|\w+=\S*$)(\s|$)/

/** The commands that `&&` joins, also through a package's scripts. A runner that would stop is told to go on. */
export const partsOf = (check: Invocation, files: Files): Effect.Effect<ReadonlyArray<Part>> =>
  split(check, files, [], 0)

const split = Effect.fnUntraced(function* (
  { command, folder: start }: Invocation,
  files: Files,
  inherited: ReadonlyArray<string>,
  depth: number,
): Effect.fn.Return<ReadonlyArray<Part>> {
  const [parts, settings] = [[] as Array<Part>, [...inherited]]
  let folder = start
  for (const { text, simple } of yield* chainOf(command)) {
    if (setting.test(text)) {
      settings.push(text)
      if (/^(cd|pushd)$/.test(simple?.words[0] ?? "")) folder = resolve(folder, simple?.words.at(-1) ?? "")
      continue
    }
    const part = (line: string, unrun: ReadonlyArray<string> = []) => ({
      name: text,
      command: [...settings, line].join(" && "),
      folder: start,
      unrun,
    })
    const expansion = simple && depth < 10 ? yield* expansionOf(simple.words, folder, files) : undefined
    if (simple && expansion?.goingOn)
      parts.push(part(simple.prefix + quoted(expansion.goingOn.with(0, simple.words[0] ?? ""))))
    else if (simple && expansion?.path && expansion.runs.length > 0) {
      const path = `export ${simple.prefix}PATH="${expansion.path.map((bin) => `$PWD/${bin}:`).join("")}$PATH"`
      for (const run of expansion.runs) {
        const enter = `cd ${quoted([`./${posix.relative(`/${folder}`, `/${run.folder}`)}`])}`
        const inner = yield* split(run, files, [...settings, enter, path], depth + 1)
        parts.push(...inner.map((one) => ({ ...one, folder: start })))
      }
    } else parts.push(part(text, yield* unrunIn({ command: text, folder }, files)))
  }
  return parts
})

/** In a script, what may come after the first test: another test, or a tool that checks something. */
const unrunIn = Effect.fnUntraced(function* (invocation: Invocation, files: Files) {
  const { programs } = yield* scriptsRunBy(invocation, files)
  const [first, ...rest] = programs.slice(
    Math.max(
      0,
      programs.findIndex(({ mayTest }) => mayTest),
    ),
  )
  const later = rest.filter(({ name }) => !utilities.includes(name) || /^(diff|cmp|test|\[)$/.test(name))
  const stops = first?.goingOn && first.goingOn.length !== first.words.length
  return [
    ...(stops ? [`the rest of ${first.name}'s tests`] : []),
    ...later.map(({ words }) => `\`${words.join(" ")}\``),
  ]
})
