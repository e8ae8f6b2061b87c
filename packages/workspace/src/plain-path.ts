import { dirname, join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { TaskGen } from "./system.js"

/** Whether `path` can be written without following a link, which the work may have aimed anywhere. */
export const isPlainPath = Effect.fnUntraced(function* (root: string, path: string): TaskGen<boolean> {
  const fs = yield* FileSystem.FileSystem
  const type = yield* Effect.orElseSucceed(
    Effect.map(fs.lstat(join(root, path)), ({ type }) => type),
    () => "Directory",
  )
  return type === "Directory" && (dirname(path) === "." || (yield* isPlainPath(root, dirname(path))))
})
