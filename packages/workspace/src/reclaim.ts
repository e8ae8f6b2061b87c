import { join } from "node:path"
import { Effect } from "effect"
import { exec, removeTree } from "./process.js"
import { checksAt } from "./spare.js"
import type { Task } from "./system.js"
import { killTagged } from "./tag.js"
import { workAt } from "./work.js"
import { Workspace } from "./workspace.js"
/** Clears away what a dead owner left. Only the workspace's present owner may call it, before it starts anything. */
export const reclaim: Task<void, Workspace> = Effect.gen(function* () {
  const { directory, vault } = yield* Workspace
  yield* killTagged(directory)
  yield* removeLocks(vault.path, "*")
  yield* removeLocks(join(workAt(directory).path, ".git"), "*")
  yield* removeTree(checksAt(directory))
})

/** `find` follows no link, wherever the agent has aimed one. */
export const removeLocks = (folder: string, name: string): Task<unknown> =>
  exec("find", [folder, "-type", "f", "-name", `${name}.lock`, "-delete"], { accept: "any" })
