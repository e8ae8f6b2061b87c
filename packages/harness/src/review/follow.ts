import { Effect, FileSystem, type Scope, Struct } from "effect"
import type { Capsule } from "#core"
import { bringOnto, conflictsIn } from "#proof"
import { clip, isCleared } from "#wording"
import { type Commit, copyCommits, snapshotWork, type Tree, userGit, type Vault, Workspace } from "#workspace"
import { logOf } from "../archive.js"
import { descriptionIn } from "../commit-message.js"
import { refuse, type TaskGen } from "../errors.js"
import { followedRef, missionFolder, workspaceOf } from "../folders.js"
import { gateFor } from "../gate.js"
import type { StoredMission } from "../mission-view.js"
import { receive, scratchVault } from "../pool/arrive.js"
import { artifactsOf } from "../pool/bundle.js"
import { isPooled, shipments } from "../pool/shipments.js"
import { type Follows, type Spec, userWords } from "../spec.js"
import { workGone } from "./scratch-workspace.js"

/** Puts a mission's base and work in a vault, from wherever they still are. Gives the work, unless it made none. */
export const fetchWork = Effect.fnUntraced(function* (
  old: StoredMission,
  root: string,
  vault: Vault,
): TaskGen<Commit | Tree | undefined, Capsule | Scope.Scope> {
  const kept = yield* workspaceOf(yield* missionFolder(old.id), old.spec, false)
  const hasFolder = yield* (yield* FileSystem.FileSystem).exists(kept.vault.path)
  if (old.opened && !old.closed && !old.spec.given && !hasFolder) return yield* workGone(old)
  const shipped = isPooled(old.spec) ? yield* scratchVault(old.id, old.spec) : undefined
  if (shipped)
    yield* receive(yield* artifactsOf(old.id), shipped, shipments(yield* logOf(old.id), "travel.result").slice(-1))
  const work =
    old.spec.given?.tree ??
    (old.closed ? old.closed.delivery?.commit : (yield* Effect.provideService(snapshotWork(), Workspace, kept))?.tree)
  if (work === undefined) return undefined
  const isThere = vault.git(["rev-list", "--objects", "--quiet", "--no-walk", old.spec.base, work])
  const from = (source: Pick<Vault, "git">) =>
    Effect.andThen(copyCommits(source, [old.spec.base, work], vault), isThere)
  yield* Effect.mapError(
    Effect.firstSuccessOf([isThere, from(shipped ?? kept.vault), from({ git: userGit(root) })]),
    () => workGone(old),
  )
  return work
})

/** Brings an ended mission's work onto a new base, and gathers what its retry must know. */
export const follow = Effect.fnUntraced(function* (
  old: StoredMission,
  spec: Pick<Spec, "root" | "base" | "goal" | "challenger">,
  vault: Vault,
  feedback: string | undefined,
): TaskGen<Follows, Capsule | Scope.Scope> {
  const { id, status, reason } = old
  const [events, gate] = [yield* logOf(id), yield* gateFor(old.spec)]
  const earlier = yield* fetchWork(old, spec.root, vault)
  const tree = earlier && (yield* bringOnto(vault, spec.base, [old.spec.base, earlier]))
  const files = tree ? (yield* vault.changes(spec.base, tree)).map(({ path }) => path) : []
  if (tree && files.length === 0 && feedback === undefined && (old.closed || old.spec.given))
    return yield* refuse(
      "state",
      `The new base holds all the work of mission ${id} already. To ask for more, give feedback.`,
    )
  const conflicts = tree ? yield* conflictsIn(vault, spec.base, tree) : []
  const work = tree &&
    files.length > 0 && {
      commit: yield* vault.commit(tree, spec.base, "The earlier work"),
      tree,
      files: files.slice(0, 1000),
      conflicts,
    }
  if (work) yield* vault.git(["update-ref", followedRef, work.commit])

  const { challenge = old.spec.follows?.challenge } = old.closed ?? {}
  const description = descriptionIn(old.spec, events)
  const isSameGoal = spec.goal === old.goal
  return {
    id,
    ...(work && { work }),
    account: gate(clip(reason ? `${status}: ${reason.message}` : `${status}.`, 4000)),
    summary: gate(clip(old.summary, 4000)),
    said: userWords(old.spec, events),
    ...(feedback !== undefined && { feedback }),
    ...(isCleared(old) && reason && { accepted: reason.kind }),
    judged: old.criteria.filter(({ kind, after }) => isSameGoal && kind === "judge" && after === "pass"),
    // An opinion holds only of the work that it was about, and for the challenger that gave it. Counter-tests hold of any.
    ...(isSameGoal &&
      challenge && {
        challenge: (spec.challenger === old.spec.challenger && old.closed?.challenge) || {
          ...Struct.pick(challenge, ["reason", "counterTests"]),
          met: null,
          witnesses: [],
        },
      }),
    ...(description && { description }),
  }
})
