import { Effect, FileSystem, Schema } from "effect"
import { defineTool } from "#core"
import { clip } from "#wording"
import { type BuiltIn, outputLimit, PathInput } from "./built-in.js"
import { locate, readBytes } from "./locate.js"
import { explained, failure, ToolFailure } from "./tool-failure.js"

const Input = Schema.Struct({
  path: PathInput,
  offset: Schema.optionalKey(Schema.Natural.annotate({ description: "The first line to show, counting from 1" })),
  limit: Schema.optionalKey(Schema.Natural.annotate({ description: "How many lines to show" })),
})

/** Leaves room for the notes. */
const pageLimit = outputLimit - 300

export const readFile: BuiltIn = defineTool({
  name: "read_file",
  description: "Read a text file, or list a folder. A long file comes a page at a time.",
  input: Input,
  failure: ToolFailure,
  meta: { mutation: "readonly", capabilities: ["fs.read"] },
  execute: (input) => explained(read(input), input),
})

const read = Effect.fnUntraced(function* ({ path, offset, limit }: typeof Input.Type) {
  const fs = yield* FileSystem.FileSystem
  const located = yield* locate(path)
  if ((yield* fs.stat(located.real)).type === "Directory") {
    const entries = yield* fs.readDirectoryEntries(located.real)
    const names = entries.map(({ name, type }) => (type === "Directory" ? `${name}/` : name))
    return `${path} is a folder that holds:\n${names.sort().join("\n")}`
  }
  const bytes = yield* readBytes(located, path)
  if (bytes.length === 0) return `[${path} is empty.]`
  if (bytes.subarray(0, 8000).includes(0)) return `[${path} is a binary file of ${bytes.length} bytes.]`

  const lines = new TextDecoder()
    .decode(bytes)
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
  const first = offset || 1
  if (first > lines.length) return yield* failure(`${path} has only ${lines.length} lines.`)
  const page: Array<string> = []
  let room = pageLimit
  for (const line of lines.slice(first - 1, limit ? first - 1 + limit : undefined)) {
    room -= Buffer.byteLength(line) + 1
    if (room < 0 && page.length > 0) break
    page.push(line)
  }
  const last = first + page.length - 1
  const more =
    last < lines.length ? `\n[Lines ${first}-${last} of ${lines.length}. Read on with offset ${last + 1}.]` : ""
  return (
    clip(page.join("\n"), pageLimit, `Line ${first} is too long to show. Use the shell to see a part of it.`) + more
  )
})
