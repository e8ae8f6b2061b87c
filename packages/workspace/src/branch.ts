import { Effect } from "effect"
import { type Commit, line, userGit } from "./git.js"
import { fault, type System, type Task, type TaskGen } from "./system.js"
import type { Vault } from "./vault.js"

/** A branch of the user's repository. */
export interface Branch {
  readonly name: string
  readonly tip: string
  /** The working tree that has it checked out, or "". */
  readonly worktree: string
}

/** The branch of this name, and any that `putOnBranch` had to make beside it. */
export const branchesOf = (root: string, usual: string): Task<ReadonlyArray<Branch>> => {
  const format = "--format=%(refname:lstrip=2)%00%(objectname)%00%(worktreepath)%00"
  const own = `refs/heads/${usual}`
  return Effect.map(line(userGit(root)(["for-each-ref", format, own, `${own}-*`])), (rows) =>
    [...rows.matchAll(/([^\0\n]+)\0(\w+)\0([^\0]*)\0/g)].map(([, name = "", tip = "", worktree = ""]) => ({
      name,
      tip,
      worktree,
    })),
  )
}

/** Moves a branch to a commit of the vault, unless the user has made that branch their own. */
export const putOnBranch = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
  usual: string,
  commit: Commit,
  isOurs: (tip: string) => Task<boolean>,
): TaskGen<{ readonly branch: string; readonly note?: string }> {
  const git = userGit(root)
  // With its own .git gone, the folder may be part of some other repository.
  if ((yield* line(git(["rev-parse", "--show-prefix"]))) !== "")
    return yield* fault("repository", "it is no longer a repository of its own")
  const branches = yield* branchesOf(root, usual)
  const found = branches.find(({ name }) => name === usual)
  if (found?.tip === commit) return { branch: usual }

  const obstacle =
    found &&
    ((yield* isOurs(found.tip)) ? found.worktree && "is checked out" : "has commits that are not the mission's")
  const branch = obstacle ? `${usual}-${commit.slice(0, 7)}` : usual
  const tip = branches.find(({ name }) => name === branch)?.tip ?? ""
  if (!obstacle || tip === "") {
    yield* fetchWhole(root, vault, commit)
    // Naming the old tip makes git refuse if the branch has moved since it was read.
    yield* git(["update-ref", "-m", "theseus: deliver", `refs/heads/${branch}`, commit, tip])
  }
  return obstacle
    ? { branch, note: `${usual} ${obstacle}, so it was left alone. The work is on ${branch}.` }
    : { branch }
})

const fetchOnly = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"]

/**
 * Succeeds only once the repository has all that the commit needs. From a shallow vault git may fetch a commit whose
 * parents neither side has, and say nothing. The repository is then told where that history ends.
 */
const fetchWhole = (root: string, vault: Vault, commit: string): Task<unknown> => {
  const git = userGit(root)
  const fetch = (...options: ReadonlyArray<string>) =>
    Effect.andThen(
      git([
        "-c",
        "protocol.file.allow=always",
        "fetch",
        ...fetchOnly,
        ...options,
        "--",
        vault.path,
        deliveryRef(commit),
      ]),
      git(["rev-list", "--objects", "--quiet", "--missing=allow-promisor", commit, "--not", "--all"]),
    )
  // The vault of a partial clone cannot send its history. A repository that is shallow already can do without.
  const isShallow = Effect.map(line(git(["rev-parse", "--is-shallow-repository"])), (said) => said === "true")
  return Effect.catch(Effect.firstSuccessOf([fetch(), fetch("--update-shallow")]), (error) =>
    Effect.flatMap(isShallow, (is) => (is ? fetch("--depth=2") : Effect.fail(error))),
  )
}

/** Where a vault keeps each commit that it may have put on a branch. */
export const deliveryRef = (commit: string): string => `refs/theseus/delivered/${commit}`

/** Whether a ref of the user's repository holds a commit. None does, if the repository or the commit is gone. */
export const isHeld = (root: string, commit: string): Effect.Effect<boolean, never, System> =>
  line(userGit(root)(["for-each-ref", "--count=1", "--contains", commit])).pipe(
    Effect.match({ onSuccess: (refs) => refs !== "", onFailure: () => false }),
  )
