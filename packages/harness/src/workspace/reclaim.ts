import { basename, dirname, join } from "node:path"
import { Effect } from "effect"
import type { Steps, Task } from "../machine.js"
import { branchOf } from "./branch.js"
import { gitPath } from "./git.js"
import { exec, removeTree } from "./process.js"
import { checksAt } from "./spare.js"
import { killTagged } from "./tag.js"
import { workAt } from "./work.js"
import type { Workspace } from "./workspace.js"

/** Clears away what a dead owner left. Only the mission's present owner may call it, before it starts anything. */
export const reclaim = Effect.fnUntraced(function* ({ directory, spec, vault }: Workspace["Service"]): Steps<void> {
  yield* killTagged(directory)
  yield* removeLocks(vault.path, "*")
  yield* removeLocks(join(workAt(directory).path, ".git"), "*")
  yield* removeTree(checksAt(directory))

  // A repository that has gone is for the delivery to report.
  const id = basename(directory)
  yield* Effect.ignore(
    Effect.flatMap(gitPath(spec.root, `refs/heads/${branchOf(id)}`), (ref) => removeLocks(dirname(ref), `${id}*`)),
  )
})

/** `find` follows no link, wherever the agent has aimed one. */
const removeLocks = (folder: string, name: string): Task<unknown> =>
  exec("find", [folder, "-type", "f", "-name", `${name}.lock`, "-delete"], { accept: "any" })
