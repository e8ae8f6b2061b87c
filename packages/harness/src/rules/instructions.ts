import { posix } from "node:path"
import { Effect } from "effect"
import type { Steps } from "../machine.js"
import { lineage, type Tree } from "./tree.js"

export interface Instructions {
  readonly file: string
  readonly text: string
}

/** What could be read, and what a person should be told of the rest. */
export interface Gathered<A> {
  readonly found: ReadonlyArray<A>
  readonly notes: ReadonlyArray<string>
}

/** In bytes, for all the files together. */
export const instructionsLimit = 32_768

const fileNames = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"]

/** One file for each folder from the root down to `folder`. Where they exceed `limit`, the nearest is served first. */
export const readInstructions = Effect.fnUntraced(function* (
  tree: Tree,
  folder: string,
  limit: number,
): Steps<Gathered<Instructions>> {
  const found: Array<Instructions> = []
  const notes: Array<string> = []
  let room = limit
  for (const owner of lineage(folder).toReversed()) {
    for (const file of fileNames.map((name) => posix.join(owner, name))) {
      const whole = yield* Effect.catchTag(withImports(tree, file), "MissionsError", ({ message }) =>
        Effect.as(
          Effect.sync(() => notes.push(`The agent was not given ${file}: ${message}`)),
          "",
        ),
      )
      if (whole === "") continue
      const bytes = Buffer.from(whole)
      const kept = bytes
        .subarray(0, room)
        .toString()
        .replace(/\uFFFD$/, "")
      if (bytes.length > room)
        notes.push(
          `The agent's prompt holds only ${room} of the ${bytes.length} bytes of ${file}. The limit for all instructions is ${limit}.`,
        )
      found.unshift({ file, text: bytes.length > room ? `${kept}\n[Cut here. Read the file for the rest.]` : whole })
      room = Math.max(0, room - bytes.length)
      break
    }
  }
  return { found, notes }
})

/** A line that is only `@path` stands for that file, as in Claude Code. What that file imports is left as it is. */
const withImports = Effect.fnUntraced(function* (tree: Tree, file: string): Steps<string> {
  const imported = (line: string) => {
    const path = /^@(\S+\.md)\s*$/.exec(line)?.[1]
    if (path === undefined) return Effect.succeed(line)
    return tree.read(posix.join(posix.dirname(file), path)).pipe(
      Effect.orElseSucceed(() => undefined),
      Effect.map((text) => text ?? line),
    )
  }
  const lines = ((yield* tree.read(file)) ?? "").split("\n")
  return (yield* Effect.forEach(lines, imported)).join("\n").trim()
})
