import { Effect } from "effect"
import { type CapsuleEvent, DispatchParked, Journal } from "#core"
import { type Commit, deliverLargeFiles, deliveryRef, line, putOnBranch, type Tree, Workspace } from "#workspace"
import { commitMessage } from "./commit-message.js"
import type { Failure } from "./errors.js"
import { branchOf } from "./folders.js"
import { type Closed, CurrentSpec, type InMission } from "./spec.js"

/** Commits the tree and puts it on a branch in the user's repository. The same verdict always gives the same commit. */
export const deliver = Effect.fnUntraced(function* (
  tree: Tree,
  verdict: CapsuleEvent<"mission.verdict">,
): Effect.fn.Return<Closed["delivery"], Failure | DispatchParked, InMission> {
  const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
  const files = (yield* vault.changes(spec.base, tree)).map(({ path }) => path)
  if (files.length === 0) return null

  const described = yield* (yield* Journal).recall("change.described")
  const date = `${Math.floor(Date.parse(verdict.at) / 1000)} +0000`
  const commit = yield* vault.commit(tree, spec.base, commitMessage(spec, [...described, verdict], tree), {
    ...spec.author,
    date,
  })
  return { commit, files, ...(yield* place(commit, tree)) }
})

/** Moves the mission's branch to a commit of its vault. */
export const place = Effect.fnUntraced(function* (
  commit: Commit,
  tree: Tree,
): Effect.fn.Return<{ readonly branch: string; readonly note?: string }, Failure | DispatchParked, InMission> {
  const [spec, { origin, vault }, { missionId }] = [yield* CurrentSpec, yield* Workspace, yield* Journal]
  // Recorded first, so that after any crash the vault knows every tip that it may have put on the branch.
  yield* vault.git(["update-ref", deliveryRef(commit), commit])
  const isOurs = (tip: string) => Effect.map(line(vault.git(["for-each-ref", deliveryRef(tip)])), Boolean)
  return yield* Effect.mapError(
    Effect.andThen(deliverLargeFiles(tree), putOnBranch(origin.root, vault, branchOf(missionId), commit, isOurs)),
    ({ message }) =>
      // The repository may be on a drive that is not mounted just now.
      new DispatchParked({
        kind: "repository",
        backoff: true,
        message: `The work could not be put in ${spec.root} (${message}). It is safe: \`git fetch ${vault.path} ${commit}\` gets it.`,
      }),
  )
})
