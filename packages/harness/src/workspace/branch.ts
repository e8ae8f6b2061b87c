import { Effect } from "effect"
import type { Task } from "../machine.js"
import { line, userGit } from "./git.js"

export const branchOf = (missionId: string): string => `theseus/${missionId}`

/** A branch of the user's repository. */
export interface Branch {
  readonly name: string
  readonly tip: string
  /** The working tree that has it checked out, or "". */
  readonly worktree: string
}

/** A mission's branch, and any that it had to make beside it. */
export const branchesOf = (root: string, missionId: string): Task<ReadonlyArray<Branch>> => {
  const format = "--format=%(refname:lstrip=2)%00%(objectname)%00%(worktreepath)%00"
  const own = `refs/heads/${branchOf(missionId)}`
  return Effect.map(line(userGit(root)(["for-each-ref", format, own, `${own}-*`])), (rows) =>
    [...rows.matchAll(/([^\0\n]+)\0(\w+)\0([^\0]*)\0/g)].map(([, name = "", tip = "", worktree = ""]) => ({
      name,
      tip,
      worktree,
    })),
  )
}
