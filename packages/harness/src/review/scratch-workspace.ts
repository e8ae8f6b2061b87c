import { join } from "node:path"
import { Effect, FileSystem, type Scope } from "effect"
import { Machine, type MissionsError, refuse, type Steps } from "../machine.js"
import type { StoredMission } from "../mission-view.js"
import type { Plan } from "../spec.js"
import { takeBase } from "../workspace/base.js"
import { removeTree } from "../workspace/process.js"
import { killTagged } from "../workspace/tag.js"
import { missionFolder, openWorkspace, vaultPath, type Workspace } from "../workspace/workspace.js"

const scratchRoot = Machine.useSync(({ home }) => join(home, "scratch"))

/** A folder for the length of the scope. It is named for this process, so that a crash leaves it for `sweepScratch`. */
export const scratchFolder = Effect.fnUntraced(function* (): Steps<string, Scope.Scope> {
  const directory = join(yield* scratchRoot, `${process.pid}-${crypto.randomUUID().slice(0, 8)}`)
  yield* Effect.addFinalizer(() => Effect.ignore(removeTree(directory)))
  yield* (yield* FileSystem.FileSystem).makeDirectory(directory, { recursive: true, mode: 0o700 })
  return directory
})

export const sweepScratch = Effect.fnUntraced(function* (): Steps<void> {
  const root = yield* scratchRoot
  for (const name of yield* Effect.orElseSucceed((yield* FileSystem.FileSystem).readDirectory(root), () => [])) {
    if (yield* Effect.isSuccess(Effect.try(() => process.kill(Number.parseInt(name, 10), 0)))) continue
    yield* killTagged(join(root, name))
    yield* removeTree(join(root, name))
  }
})

/** A workspace for the length of the scope, whose base is the user's working tree as it is now. */
export const scratchWorkspace = Effect.fnUntraced(function* (plan: Plan): Steps<Workspace["Service"], Scope.Scope> {
  const directory = yield* scratchFolder()
  const base = yield* takeBase(plan.root, vaultPath(directory))
  return yield* openWorkspace(directory, { ...plan, ...base, workspace: null, kind: "repository" })
})

/** The same, with a mission's base and commit in its vault, from whichever repository still has them. */
export const reviewWorkspace = Effect.fnUntraced(function* (
  mission: StoredMission,
): Steps<Workspace["Service"], Scope.Scope> {
  const workspace = yield* scratchWorkspace(mission.spec)
  const { git } = workspace.vault
  const commit = mission.closed?.delivery?.commit ?? mission.spec.base
  if (yield* Effect.isSuccess(git(["rev-list", "--objects", "--quiet", "--max-count=2", commit]))) return workspace
  const kept = vaultPath(yield* missionFolder(mission.id))
  yield* Effect.mapError(git(["fetch", "--quiet", "--", kept, commit]), () => workGone(mission))
  return workspace
})

export const workGone = ({ id, spec }: StoredMission): MissionsError =>
  refuse("state", `The work of mission ${id} is gone: its folder was removed, and ${spec.root} does not hold it.`)
