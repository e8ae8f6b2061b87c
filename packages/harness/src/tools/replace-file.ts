import { dirname, join } from "node:path"
import { Effect, FileSystem, Option, type Scope } from "effect"
import type { Steps } from "../machine.js"
import type { Checkout } from "../workspace/checkout.js"
import type { Located } from "./locate.js"

/** A crash leaves the old content or the new. The draft lies beside the checkout, where no commit can take it. */
export const replaceFile = Effect.fnUntraced(function* (
  { state }: Checkout,
  { real }: Located,
  content: Uint8Array,
): Steps<void, Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  const draft = join(yield* fs.makeTempDirectoryScoped({ directory: state, prefix: "draft-" }), "file")
  const old = yield* Effect.option(fs.stat(real))
  yield* fs.writeFile(draft, content)
  if (Option.isSome(old)) yield* fs.chmod(draft, old.value.mode)
  yield* fs.makeDirectory(dirname(real), { recursive: true })
  yield* fs.rename(draft, real)
}, Effect.scoped)
