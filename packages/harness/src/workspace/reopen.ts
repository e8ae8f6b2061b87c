import { Effect, FileSystem } from "effect"
import { refuse, type Steps } from "../machine.js"
import type { StoredMission } from "../mission-view.js"
import { branchesOf } from "./branch.js"
import { missionFolder, vaultPath } from "./workspace.js"

/** Refuses an ended mission that has no clone to go on in, or whose branch the user has taken over. */
export const ensureReopenable = Effect.fnUntraced(function* ({ id, spec, closed }: StoredMission): Steps<void> {
  const fs = yield* FileSystem.FileSystem
  const cannot = (why: string) => refuse("state", `Mission ${id} cannot be continued: ${why}`)
  if (!(yield* fs.exists(vaultPath(yield* missionFolder(id)))))
    return yield* cannot("`theseus discard` or `theseus gc` removed its clone. Dispatch a new mission.")
  if (!(yield* fs.exists(spec.root))) return yield* cannot(`its repository is no longer at ${spec.root}.`)
  if (!closed?.delivery) return

  const { branch, commit } = closed.delivery
  const found = (yield* branchesOf(spec.root, id)).find(({ name }) => name === branch)
  if (found && found.tip !== commit) {
    return yield* cannot(
      `${branch} has moved, and the agent would not see your commits. Dispatch a new mission from that branch, or keep it under another name with \`git branch -m ${branch} NAME\`.`,
    )
  }
  if (found?.worktree)
    return yield* cannot(`${branch} is checked out in ${found.worktree}. Switch to another branch there first.`)
})
