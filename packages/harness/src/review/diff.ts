import { Effect, FileSystem } from "effect"
import { refuse, type Steps } from "../machine.js"
import type { StoredMission } from "../mission-view.js"
import { unconfined } from "../sandbox/unconfined.js"
import { userGit } from "../workspace/git.js"
import { diffIn, vaultAt } from "../workspace/vault.js"
import { snapshotWork } from "../workspace/work.js"
import { missionFolder, vaultPath, Workspace } from "../workspace/workspace.js"

/** The patch from the base to the commit, or to the work as it stands in a mission that has not closed. */
export const diffMission = Effect.fnUntraced(function* ({ id, spec, closed }: StoredMission): Steps<Uint8Array> {
  const directory = yield* missionFolder(id)
  const vault = vaultAt(vaultPath(directory))
  const git = (yield* (yield* FileSystem.FileSystem).exists(vault.path)) ? vault.git : userGit(spec.root)
  // A snapshot runs no command, so it needs no sandbox.
  const work = closed
    ? closed.delivery?.commit
    : yield* Effect.provideService(snapshotWork(), Workspace, { spec, directory, vault, sandbox: unconfined })
  if (work === undefined) return new Uint8Array()
  const gone = () =>
    refuse(
      "state",
      `The work of mission ${id} is gone: its folder was removed, and ${spec.root} no longer has ${work}.`,
    )
  return (yield* Effect.mapError(diffIn(git, spec.base, work), gone)).bytes
})
