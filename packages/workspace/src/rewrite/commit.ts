import { join } from "node:path"
import { Effect, FileSystem, Result } from "effect"
import { clip, listed } from "#wording"
import {
  type Commit,
  commitNamed,
  type Git,
  gitAsUser,
  gitPath,
  line,
  nameOf,
  rawFields,
  rawInput,
  type Tree,
  userGit,
  writeTree,
} from "../git.js"
import { mergeTrees } from "../merge.js"
import type { Task, TaskGen } from "../system.js"
import { emptyTree, parseChanges, type Vault } from "../vault.js"

/** Says why the commit was not made, or gives it. Nothing, where HEAD has the work already. */
type Committing = Task<Result.Result<Commit | undefined, string>>

/**
 * Plans a commit on the user's HEAD that holds one change and nothing of theirs, or says why there can be none. The
 * vault has the change's two trees. Nothing that the user sees changes until the Effect that it returns is run.
 */
export const planCommit = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
  [from, to]: readonly [Tree, Tree],
  message: string,
): TaskGen<Result.Result<Committing, string>> {
  const [fs, git] = [yield* FileSystem.FileSystem, userGit(root)]
  for (const name of ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"])
    if (yield* fs.exists(yield* gitPath(root, name)))
      return Result.fail("Git is in the middle of a merge, a cherry-pick or a revert. Finish that first.")
  if ((yield* line(git(["ls-files", "--unmerged"]))) !== "")
    return Result.fail("Your index has conflicts. Resolve them first.")

  const head = yield* commitNamed(git, "HEAD")
  const before = head ? yield* vault.treeOf(head) : yield* emptyTree({ ...vault, git })
  const { tree, unmerged } = yield* mergeTrees(vault.git, {
    base: from,
    ours: head ?? (yield* emptyTree(vault)),
    theirs: to,
  })
  if (unmerged.size > 0)
    return Result.fail(
      `The work builds on your uncommitted changes to ${listed([...unmerged.keys()].map(nameOf))}. Commit those first.`,
    )
  if (tree === before) return Result.succeed(Effect.succeed(Result.succeed(undefined)))

  const commit = Effect.gen(function* () {
    const objects = yield* vault.git(["pack-objects", "--quiet", "--revs", "--stdout"], {
      input: `${tree}\n${head ? `^${before}\n` : ""}`,
    })
    yield* git(["unpack-objects", "-q"], { input: objects.bytes })
    const index = join(yield* fs.makeTempDirectoryScoped({ directory: yield* gitPath(root, "theseus") }), "index")
    const staged = yield* writeTree(git)
    yield* git(["read-tree", tree], { env: { GIT_INDEX_FILE: index } })
    if ((yield* commitNamed(git, "HEAD")) !== head) return Result.fail("HEAD moved before they could be committed.")

    const options = { env: { GIT_INDEX_FILE: index }, input: message, accept: "any" } as const
    const { code, stdout, stderr } = yield* gitAsUser(root)(
      ["commit", "--quiet", "--cleanup=whitespace", "--file=-"],
      options,
    )
    if (code !== 0) return Result.fail(`git did not make the commit:\n${clip(`${stdout}${stderr}`.trim(), 4000)}`)
    const made = yield* commitNamed(git, "HEAD")
    if (made) yield* keepStaged(git, { base: before, ours: staged, theirs: made })
    return Result.succeed(made)
  })
  return Result.succeed(Effect.scoped(commit))
})

/** Moves the index along with HEAD, so that what the user had staged is still all that is staged. */
const keepStaged = Effect.fnUntraced(function* (git: Git, trees: Parameters<typeof mergeTrees>[1]) {
  const { tree, unmerged } = yield* mergeTrees(git, trees)
  const changes = parseChanges(yield* rawFields(git(["diff-tree", "-r", "-z", "--no-renames", trees.ours, tree])))
  const lines = changes
    .filter(({ raw }) => !unmerged.has(raw))
    .map(({ raw, after }) => `${after?.mode ?? 0} ${after?.id ?? "0".repeat(tree.length)}\t${raw}`)
  yield* git(["update-index", "-z", "--index-info"], { input: rawInput(lines) })
  yield* git(["update-index", "-q", "--refresh"], { accept: "any" })
})
