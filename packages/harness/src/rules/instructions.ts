import { posix } from "node:path"
import { Effect } from "effect"
import { isWithin } from "#toolchains"
import { wholeCharacters } from "#wording"
import type { Task, TaskGen } from "../errors.js"
import { lineage, type TextFiles } from "../text-files.js"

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

/** Those of each of these folders, outermost first. Where they exceed `limit`, the nearest is served first. */
export const readInstructions = Effect.fnUntraced(function* (
  tree: TextFiles,
  folders: ReadonlyArray<string>,
  limit: number,
): TaskGen<Gathered<Instructions>> {
  const [notes, seen] = [[] as Array<string>, new Set<string>()]
  const tracked = (file: string) => lineage(file).some((step) => tree.paths.includes(step))

  // One file often has several names, through a link, a copy or an import.
  const withImports: (file: string, hops: number) => Task<Array<Instructions>> = Effect.fnUntraced(
    function* (file, hops) {
      const text = yield* Effect.catchTag(tree.read(file), "MissionsError", ({ message }) =>
        Effect.sync(() => void notes.push(`The agent was not given ${file}: ${message}`)),
      )
      if (!text?.trim() || seen.has(text)) return []
      seen.add(text)
      const named = hops < mostHops ? importsIn(text).map((path) => posix.join(posix.dirname(file), path)) : []
      const imported = yield* Effect.forEach(named.filter(tracked), (path) => withImports(path, hops + 1))
      const saysMore = text.replace(/^@\S+$/gm, "").trim() !== ""
      return [...(saysMore ? [{ file, text: text.trim() }] : []), ...imported.flat()]
    },
  )

  const found: Array<Instructions> = []
  let room = limit
  for (const owner of folders.toReversed()) {
    const own = yield* Effect.forEach(fileNames, (name) => withImports(posix.join(owner, name), 0))
    const fitted = own.flat().map(({ file, text }) => {
      const [bytes, allowed] = [Buffer.from(text), room]
      room = Math.max(0, room - bytes.length)
      if (bytes.length <= allowed) return { file, text }
      notes.push(
        `The agent's prompt holds only ${allowed} of the ${bytes.length} bytes of ${file}. The limit for all instructions is ${limit}.`,
      )
      return { file, text: `${wholeCharacters(bytes.subarray(0, allowed))}\n[Cut here. Read the file for the rest.]` }
    })
    found.unshift(...fitted)
  }
  return { found, notes }
})

const mostHops = 5

/** As in Claude Code, `@path` imports a file wherever it stands, but for in code. */
const importsIn = (markdown: string): ReadonlyArray<string> =>
  [...markdown.replace(/^ *(```|~~~)[\s\S]*?^ *\1|`[^`\n]*`/gm, "").matchAll(/(?<![^\s(*])@([\w.][\w./@-]*\w)/g)].map(
    ([, path = ""]) => path,
  )

/** The folders below `folder` that have instructions of their own, each with the file that shows it. */
export const nestedInstructions = ({ paths }: TextFiles, folder: string): ReadonlyMap<string, string> =>
  new Map(
    paths.toReversed().flatMap((file) => {
      const name = fileNames.findLast((name) => file.endsWith(`/${name}`))
      const owner = name ? file.slice(0, -name.length - 1) : folder
      return owner !== folder && owner !== ".claude" && isWithin(folder, owner) ? [[owner, file] as const] : []
    }),
  )
