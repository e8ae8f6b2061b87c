import { Effect, FileSystem } from "effect"
import type { Capsule, CapsuleError } from "theseus-missions"
import type { System, SystemError } from "../machine.js"
import { isOver, type StoredMission } from "../mission-view.js"
import { unconfined } from "../sandbox/unconfined.js"
import { diffAbroad } from "../travel/home.js"
import { travels } from "../travel/luggage.js"
import { userGit } from "../workspace/git.js"
import { diffIn, vaultAt } from "../workspace/vault.js"
import { snapshotWork } from "../workspace/work.js"
import { missionFolder, vaultPath, Workspace } from "../workspace/workspace.js"
import { workGone } from "./scratch-workspace.js"

/** The patch from the base to the commit, or to the work as it stands in a mission that has not closed. */
export const diffMission = Effect.fnUntraced(function* (
  mission: StoredMission,
): Effect.fn.Return<Uint8Array, SystemError | CapsuleError, System | Capsule> {
  const { id, spec, opened } = mission
  if (travels(spec)) return yield* diffAbroad(mission, spec)
  const closed = isOver(mission) ? mission.closed : null
  const directory = yield* missionFolder(id)
  const vault = vaultAt(vaultPath(directory))
  const hasVault = yield* (yield* FileSystem.FileSystem).exists(vault.path)
  if (opened && !closed && !hasVault) return yield* workGone(mission)

  // A snapshot runs no command, so it needs no sandbox.
  const work = closed
    ? closed.delivery?.commit
    : (yield* Effect.provideService(snapshotWork(), Workspace, { spec, directory, vault, sandbox: unconfined }))?.tree
  if (work === undefined) return new Uint8Array()
  const patch = hasVault
    ? diffIn(vault.git, spec.base, work)
    : Effect.mapError(diffIn(userGit(spec.root), spec.base, work), () => workGone(mission))
  return (yield* patch).bytes
})
