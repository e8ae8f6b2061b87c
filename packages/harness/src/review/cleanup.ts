import { join } from "node:path"
import { Clock, Duration, Effect, FileSystem, Option } from "effect"
import { Capsule } from "#core"
import { isOver } from "#schemas"
import {
  type Branch,
  branchesOf,
  gitPath,
  historyCache,
  holdWorkingTree,
  isHeld,
  killTagged,
  removeTree,
  scratchFolder,
  sweepScratch,
  userGit,
  workAt,
} from "#workspace"
import { findEnded, logOf } from "../archive.js"
import { refuse, type Task, type TaskGen } from "../errors.js"
import { branchOf, holdFolders, missionFolder, missionsFolder } from "../folders.js"
import type { StoredMission } from "../mission-view.js"
import { deliveries, type MissionId } from "../spec.js"
import { diffMission } from "./diff.js"

export interface Cleanup {
  /** The ids whose folders were removed. Their Capsules stay. */
  readonly removed: ReadonlyArray<string>
  readonly kept: ReadonlyArray<{ readonly id: string; readonly why: string }>
}

/** Removes the folders of ended missions whose work is safe in its repository, and what crashed runs left behind. */
export const collectGarbage = Effect.fnUntraced(function* (
  missions: ReadonlyArray<StoredMission>,
): TaskGen<Cleanup, Capsule> {
  const fs = yield* FileSystem.FileSystem
  const removed: Array<string> = []
  const kept: Array<{ id: string; why: string }> = []
  for (const mission of missions) {
    const { id, status } = mission
    if (!(yield* fs.exists(yield* missionFolder(id)))) continue
    const why = isOver(mission)
      ? yield* Effect.catch(whileEnded(id, collect), ({ message }) => Effect.succeed(message))
      : `It is ${status}.`
    if (why) kept.push({ id, why })
    else removed.push(id)
  }
  yield* sweepUnopened()
  yield* sweepScratch()
  if (yield* fs.exists(yield* historyCache)) yield* removeWhole(yield* historyCache)
  return { removed, kept }
})

/** Removes an ended mission's folder and branch. Returns what a person should know of what went. */
export const discardMission = (id: string, force: boolean): Task<string, Capsule> =>
  whileEnded(id, (mission) => discard(mission, force))

/** Nobody can reopen the mission meanwhile. */
const whileEnded = <A, E, R>(id: string, use: (mission: StoredMission) => Effect.Effect<A, E, R>) =>
  holdFolders.pipe(Effect.andThen(findEnded(id)), Effect.flatMap(use), Effect.scoped)

const collect = Effect.fnUntraced(function* (mission: StoredMission): TaskGen<string | undefined, Capsule> {
  const why = yield* onlyCopy(mission)
  if (why) return `${why} \`theseus discard ${mission.id} --force\` deletes it for good.`
  yield* removeFolder(mission.id)
})

const discard = Effect.fnUntraced(function* (mission: StoredMission, force: boolean): TaskGen<string, Capsule> {
  const { id, spec } = mission
  const hasFolder = yield* (yield* FileSystem.FileSystem).exists(yield* missionFolder(id))
  const why = hasFolder ? yield* onlyCopy(mission) : undefined
  if (why && !force) return yield* refuse("state", `${why} Pass --force to delete it for good.`)

  if (
    yield* Effect.isSuccess(Effect.flatMap(gitPath(spec.root, "theseus/apply"), (yield* FileSystem.FileSystem).access))
  )
    yield* Effect.scoped(Effect.flatMap(holdWorkingTree(spec.root, Effect.void), ({ abandon }) => abandon(id)))
  const delivered = deliveries(yield* logOf(id)).map(({ commit }) => commit)
  const branches = yield* Effect.orElseSucceed(branchesOf(spec.root, branchOf(id)), () => [])
  const said = yield* Effect.forEach(branches, (branch) => deleteBranch(spec.root, branch, delivered))
  if (hasFolder) yield* removeFolder(id)
  const lost = why ? ["The only copy of its work is deleted."] : []
  return [`Discarded ${id}. Its log is kept.`, ...lost, ...said].join("\n")
})

const deleteBranch = Effect.fnUntraced(function* (
  root: string,
  { name, tip, worktree }: Branch,
  delivered: ReadonlyArray<string>,
): TaskGen<string> {
  if (!delivered.includes(tip)) return `${name} is kept, since it has commits that are not the mission's.`
  if (worktree) return `${name} is kept, since it is checked out in ${worktree}.`
  yield* userGit(root)(["update-ref", "-d", `refs/heads/${name}`, tip])
  return (yield* isHeld(root, tip))
    ? `Deleted ${name}.`
    : `Deleted ${name}, the only branch with this work. Until git prunes it, \`git branch ${name} ${tip}\` brings it back.`
})

/** Says so if an ended mission's folder holds the only copy of its work. */
const onlyCopy = Effect.fnUntraced(function* (mission: StoredMission): TaskGen<string | undefined, Capsule> {
  const { id, spec, closed } = mission
  const because = `${yield* missionFolder(id)} holds the only copy of its work, since`
  if (spec.given) {
    const isThere = userGit(spec.root)(["rev-list", "--objects", "--quiet", spec.given.tree])
    return spec.given.isCommitted || (yield* Effect.isSuccess(isThere))
      ? undefined
      : `${because} that has not been committed.`
  }
  if (closed?.delivery)
    return (yield* isHeld(spec.root, closed.delivery.commit))
      ? undefined
      : `${because} no branch in ${spec.root} has it.`
  const patch = yield* Effect.option(diffMission(mission))
  return Option.exists(patch, ({ length }) => length === 0) ? undefined : `${because} that never reached a branch.`
})

const removeFolder = (id: MissionId) => missionFolder(id).pipe(Effect.tap(killTagged), Effect.flatMap(removeWhole))

/** Moved away first, so that a crash leaves the folder whole or gone. */
const removeWhole = Effect.fnUntraced(function* (folder: string) {
  const bin = yield* scratchFolder()
  yield* (yield* FileSystem.FileSystem).rename(folder, join(bin, "removed"))
  yield* removeTree(bin)
}, Effect.scoped)

/** A dispatch that is killed while it takes the base leaves a folder with no mission, and no work in it. */
const sweepUnopened = Effect.fnUntraced(function* (): TaskGen<void, Capsule> {
  const fs = yield* FileSystem.FileSystem
  const known = new Set(yield* (yield* Capsule).list())
  const yesterday = (yield* Clock.currentTimeMillis) - Duration.toMillis("1 day")
  for (const id of yield* Effect.orElseSucceed(fs.readDirectory(yield* missionsFolder), () => [])) {
    const folder = join(yield* missionsFolder, id)
    if (known.has(id) || (yield* fs.exists(workAt(folder).state))) continue
    if (Option.exists((yield* fs.stat(folder)).mtime, (time) => time.getTime() < yesterday)) yield* removeTree(folder)
  }
})
