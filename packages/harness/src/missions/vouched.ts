import { dirname, join } from "node:path"
import { Effect, FileSystem } from "effect"
import { Machine } from "#workspace"
import type { TaskGen } from "../errors.js"

// `prove` takes no configuration from the work. What `init` has written is the user's own, even before it is committed.

const markOf = (file: string, text: string) =>
  Machine.useSync(({ home }) => join(home, "init", Bun.SHA256.hash(`${file}\0${text}`, "hex")))

export const vouchFor = Effect.fnUntraced(function* (file: string, text: string): TaskGen<void> {
  const [fs, mark] = [yield* FileSystem.FileSystem, yield* markOf(file, text)]
  yield* fs.makeDirectory(dirname(mark), { recursive: true, mode: 0o700 })
  yield* fs.writeFileString(mark, "")
})

/** The file's text, if it is just as `init` wrote it. */
export const vouchedText = Effect.fnUntraced(function* (file: string): TaskGen<string | undefined> {
  const fs = yield* FileSystem.FileSystem
  const text = yield* Effect.orElseSucceed(fs.readFileString(file), () => "")
  return text !== "" && (yield* fs.exists(yield* markOf(file, text))) ? text : undefined
})
