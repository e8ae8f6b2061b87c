import { join } from "node:path"
import { Effect, FileSystem, type Scope } from "effect"
import { Machine, type Steps } from "../machine.js"
import type { Plan } from "../spec.js"
import { takeBase } from "../workspace/base.js"
import { removeTree } from "../workspace/process.js"
import { openWorkspace, vaultPath, type Workspace } from "../workspace/workspace.js"

/** A workspace for the length of the scope, whose base is the user's working tree as it is now. */
export const scratchWorkspace = Effect.fnUntraced(function* (plan: Plan): Steps<Workspace["Service"], Scope.Scope> {
  const directory = join((yield* Machine).home, "scratch", `${process.pid}-${crypto.randomUUID().slice(0, 8)}`)
  yield* Effect.addFinalizer(() => Effect.ignore(removeTree(directory)))
  yield* (yield* FileSystem.FileSystem).makeDirectory(directory, { recursive: true, mode: 0o700 })
  const base = yield* takeBase(plan.root, vaultPath(directory))
  return yield* openWorkspace(directory, { ...plan, ...base, kind: "repository" })
})
