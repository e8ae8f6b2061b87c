import { Effect, FileSystem } from "effect"
import { branchesOf, vaultIn } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { branchOf, missionFolder } from "../folders.js"
import type { StoredMission } from "../mission-view.js"

/** Refuses an ended mission that has no clone to go on in, or whose branch the user has taken over. */
export const ensureReopenable = Effect.fnUntraced(function* ({ id, spec, closed }: StoredMission): TaskGen<void> {
  const fs = yield* FileSystem.FileSystem
  const cannot = (why: string) => refuse("state", `Mission ${id} cannot be continued: ${why}`)
  if (spec.given)
    return yield* cannot(
      `it only proves work that was given. \`theseus retry ${id} "FEEDBACK"\` has an agent go on with it.`,
    )
  if (!(yield* fs.exists(vaultIn(yield* missionFolder(id)).path)))
    return yield* cannot(
      `\`theseus discard\` or \`theseus gc\` removed its clone. Run \`theseus retry ${id} "FEEDBACK"\`.`,
    )
  if (!(yield* fs.exists(spec.root))) return yield* cannot(`its repository is no longer at ${spec.root}.`)
  if (!closed?.delivery) return

  const { branch, commit } = closed.delivery
  const found = (yield* branchesOf(spec.root, branchOf(id))).find(({ name }) => name === branch)
  if (found && found.tip !== commit) {
    return yield* cannot(
      `${branch} has moved, and the agent would not see your commits. Dispatch a new mission with \`--base ${branch}\`, or keep it under another name with \`git branch -m ${branch} NAME\`.`,
    )
  }
  if (found?.worktree)
    return yield* cannot(`${branch} is checked out in ${found.worktree}. Switch to another branch there first.`)
})
