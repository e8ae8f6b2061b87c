import { Effect, FileSystem } from "effect"
import type { Capsule } from "#core"
import { isOver } from "#schemas"
import { Commit, diffIn, snapshotWork, userGit, Workspace } from "#workspace"
import { logOf } from "../archive.js"
import type { TaskGen } from "../errors.js"
import { missionFolder, workspaceOf } from "../folders.js"
import { campaignData } from "../members.js"
import { type StoredMission, workOf } from "../mission-view.js"
import { diffOfPooled } from "../pool/home.js"
import { isPooled } from "../pool/shipments.js"
import { workGone } from "./scratch-workspace.js"
/** The patch from the base to the commit, or to the work as it stands in a mission that has not closed. */
export const diffMission = Effect.fnUntraced(function* (mission: StoredMission): TaskGen<Uint8Array, Capsule> {
  const { id, spec, opened } = mission
  if (isPooled(spec)) return yield* diffOfPooled(mission, spec)
  const tip = spec.campaign && campaignData(yield* logOf(id), "campaign.land").at(-1)?.commit
  const isSettled =
    spec.campaign !== undefined || spec.given !== undefined || (isOver(mission) && mission.closed !== null)
  const workspace = yield* workspaceOf(yield* missionFolder(id), spec, false)
  const hasVault = yield* (yield* FileSystem.FileSystem).exists(workspace.vault.path)
  if (opened && !isSettled && !hasVault) return yield* workGone(mission)

  const work = isSettled
    ? (spec.given?.tree ?? (tip ? Commit.make(tip) : workOf(mission)))
    : (yield* Effect.provideService(snapshotWork(), Workspace, workspace))?.tree
  if (work === undefined) return new Uint8Array()
  const patch = diffIn(hasVault ? workspace.vault.git : userGit(spec.root), spec.base, work)
  return (yield* Effect.catchIf(
    patch,
    (error) => !hasVault && "kind" in error && error.kind !== "state",
    () => workGone(mission),
  )).bytes
})
