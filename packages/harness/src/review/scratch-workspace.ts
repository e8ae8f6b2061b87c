import { join } from "node:path"
import { Context, Effect, FileSystem, type Scope } from "effect"
import { Trials, trialsOf } from "#proof"
import { copyCommits, scratchFolder, type Tree, vaultIn, Workspace } from "#workspace"
import { type MissionsError, refuse, type TaskGen } from "../errors.js"
import { missionFolder, workspaceOf } from "../folders.js"
import { type StoredMission, workOf } from "../mission-view.js"
import { CurrentSpec, type Plan, type Spec } from "../spec.js"
import { takeStart } from "../start.js"

interface Scratch {
  readonly spec: Spec
  readonly workspace: Workspace["Service"]
}

/** A workspace for the length of the scope, on the plan's base. */
export const scratchWorkspace = Effect.fnUntraced(function* (plan: Plan): TaskGen<Scratch, Scope.Scope> {
  const directory = yield* scratchFolder()
  const spec = yield* takeStart(plan, vaultIn(directory))
  return { spec, workspace: yield* workspaceOf(directory, spec) }
})

/** The same, with a mission's base and work in its vault, from whichever repository still has them. Also gives the work's tree. */
export const reviewWorkspace = Effect.fnUntraced(function* (
  mission: StoredMission,
): TaskGen<Scratch & { readonly tree: Tree }, Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  const { installed: _, start: __, missionFile: ___, given, ...spec } = mission.spec
  // What the user has removed since, setup may install.
  const present = (paths: ReadonlyArray<string>) => Effect.filter(paths, (path) => fs.exists(join(spec.root, path)))
  const scratch = yield* scratchWorkspace({
    ...spec,
    carried: yield* present(spec.carried),
    copied: yield* present(spec.copied),
  })

  const { git, treeOf } = scratch.workspace.vault
  const commit = workOf(mission) ?? spec.base
  // Given work goes by its tree, which the user may have committed since.
  const work = given?.tree ?? commit
  const isThere = git(["rev-list", "--objects", "--quiet", "--no-walk", spec.base, work])
  const from = (source: string) =>
    Effect.andThen(git(["fetch", "--quiet", "--update-shallow", "--", source, commit]), isThere)
  const kept = vaultIn(yield* missionFolder(mission.id))
  // A partial clone can have a commit and lack its files, which no fetch then brings.
  const filesFrom = Effect.andThen(copyCommits(kept, [spec.base, commit], scratch.workspace.vault), isThere)
  yield* Effect.mapError(Effect.firstSuccessOf([isThere, from(kept.path), filesFrom, from(spec.root)]), () =>
    workGone(mission),
  )
  return { ...scratch, tree: yield* treeOf(work) }
})

/** Provides what the proof needs outside a mission, but for a Recorder. */
export const provingIn =
  (workspace: Workspace["Service"], spec: Spec) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, Exclude<R, Workspace | CurrentSpec | Trials>> =>
    Effect.provide(
      work,
      Context.make(Workspace, workspace).pipe(Context.add(CurrentSpec, spec), Context.add(Trials, trialsOf(spec))),
    )

export const workGone = ({ id, spec }: StoredMission): MissionsError =>
  refuse("state", `The work of mission ${id} is gone: its folder was removed, and ${spec.root} does not hold it.`)
