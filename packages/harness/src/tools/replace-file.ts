import { dirname, join } from "node:path"
import { Effect, FileSystem, Option, type Scope } from "effect"
import { type SystemError, WorkingCopy } from "#workspace"
import type { ToolServices } from "./built-in.js"
import type { Located } from "./locate.js"

/** A crash leaves the old content or the new. The draft lies beside the checkout, where no commit can take it. */
export const replaceFile = Effect.fnUntraced(function* (
  { real }: Located,
  content: Uint8Array,
): Effect.fn.Return<void, SystemError, ToolServices | Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  const { state, inPlace } = yield* WorkingCopy
  yield* fs.makeDirectory(dirname(real), { recursive: true })
  const draft = join(
    yield* fs.makeTempDirectoryScoped({ directory: inPlace ? dirname(real) : state, prefix: "draft-" }),
    "file",
  )
  const old = yield* Effect.option(fs.stat(real))
  yield* fs.writeFile(draft, content)
  if (Option.isSome(old)) yield* fs.chmod(draft, old.value.mode)
  yield* fs.rename(draft, real)
}, Effect.scoped)
