import { join } from "node:path"
import { Effect, FileSystem, type Scope } from "effect"
import { removeTree } from "./process.js"
import { Machine, type TaskGen } from "./system.js"
import { killTagged } from "./tag.js"

const scratchRoot = Machine.useSync(({ home }) => join(home, "scratch"))

/** A folder for the length of the scope. It is named for this process, so that a crash leaves it for `sweepScratch`. */
export const scratchFolder = Effect.fnUntraced(function* (): TaskGen<string, Scope.Scope> {
  const directory = join(yield* scratchRoot, `${process.pid}-${crypto.randomUUID().slice(0, 8)}`)
  yield* Effect.addFinalizer(() => Effect.ignore(removeTree(directory)))
  yield* (yield* FileSystem.FileSystem).makeDirectory(directory, { recursive: true, mode: 0o700 })
  return directory
})

export const sweepScratch = Effect.fnUntraced(function* (): TaskGen<void> {
  const root = yield* scratchRoot
  for (const name of yield* Effect.orElseSucceed((yield* FileSystem.FileSystem).readDirectory(root), () => [])) {
    if (yield* Effect.isSuccess(Effect.try(() => process.kill(Number.parseInt(name, 10), 0)))) continue
    yield* killTagged(join(root, name))
    yield* removeTree(join(root, name))
  }
})
