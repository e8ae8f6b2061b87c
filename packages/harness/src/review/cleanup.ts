import { join } from "node:path"
import { Clock, Duration, Effect, FileSystem, Option } from "effect"
import { Capsule, type CapsuleError } from "theseus-missions"
import { findEnded } from "../archive.js"
import type { Closed } from "../close.js"
import { refuse, type Steps, type System, type SystemError } from "../machine.js"
import { isOver, type StoredMission } from "../mission-view.js"
import { isHeld } from "../travel/home.js"
import { type Branch, branchesOf } from "../workspace/branch.js"
import { userGit } from "../workspace/git.js"
import { removeTree } from "../workspace/process.js"
import { killTagged } from "../workspace/tag.js"
import { workAt } from "../workspace/work.js"
import { missionFolder } from "../workspace/workspace.js"
import { diffMission } from "./diff.js"
import { scratchFolder, sweepScratch } from "./scratch-workspace.js"

export interface Cleanup {
  /** The ids whose folders were removed. Their Capsules stay. */
  readonly removed: ReadonlyArray<string>
  readonly kept: ReadonlyArray<{ readonly id: string; readonly why: string }>
}

type Cleaning<A> = Effect.fn.Return<A, SystemError | CapsuleError, System | Capsule>

/** Removes the folders of ended missions whose work is safe in its repository, and what crashed runs left behind. */
export const collectGarbage = Effect.fnUntraced(function* (missions: ReadonlyArray<StoredMission>): Cleaning<Cleanup> {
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
  return { removed, kept }
})

/** Removes an ended mission's folder and branch. Returns what a person should know of what went. */
export const discardMission = (
  { id }: StoredMission,
  force: boolean,
): Effect.Effect<string, SystemError | CapsuleError, System | Capsule> =>
  whileEnded(id, (mission) => discard(mission, force))

/** Holds the mission as its owner, so that nobody can reopen it meanwhile. */
const whileEnded = <A, E, R>(id: string, use: (mission: StoredMission) => Effect.Effect<A, E, R>) =>
  Capsule.use((capsule) => capsule.claim(id)).pipe(Effect.andThen(findEnded(id)), Effect.flatMap(use), Effect.scoped)

const collect = Effect.fnUntraced(function* (mission: StoredMission): Cleaning<string | undefined> {
  const why = yield* onlyCopy(mission)
  if (why) return `${why} \`theseus discard ${mission.id} --force\` deletes it for good.`
  yield* removeFolder(mission.id)
})

const discard = Effect.fnUntraced(function* (mission: StoredMission, force: boolean): Cleaning<string> {
  const { id, spec } = mission
  const hasFolder = yield* (yield* FileSystem.FileSystem).exists(yield* missionFolder(id))
  const why = hasFolder ? yield* onlyCopy(mission) : undefined
  if (why && !force) return yield* refuse("state", `${why} Pass --force to delete it for good.`)

  const delivered = (yield* (yield* Capsule).read(id)).flatMap(({ type, data }) =>
    type === "mission.close" ? ((data as { closed: Closed | null }).closed?.delivery?.commit ?? []) : [],
  )
  const branches = yield* Effect.orElseSucceed(branchesOf(spec.root, id), () => [])
  const said = yield* Effect.forEach(branches, (branch) => deleteBranch(spec.root, branch, delivered))
  if (hasFolder) yield* removeFolder(id)
  const lost = why ? ["The only copy of its work is deleted."] : []
  return [`Discarded ${id}. Its log is kept.`, ...lost, ...said].join("\n")
})

const deleteBranch = Effect.fnUntraced(function* (
  root: string,
  { name, tip, worktree }: Branch,
  delivered: ReadonlyArray<string>,
): Steps<string> {
  if (!delivered.includes(tip)) return `${name} is kept, since it has commits that are not the mission's.`
  if (worktree) return `${name} is kept, since it is checked out in ${worktree}.`
  yield* userGit(root)(["update-ref", "-d", `refs/heads/${name}`, tip])
  return (yield* isHeld(root, tip))
    ? `Deleted ${name}.`
    : `Deleted ${name}, the only branch with this work. Until git prunes it, \`git branch ${name} ${tip}\` brings it back.`
})

/** Says so if an ended mission's folder holds the only copy of its work. */
const onlyCopy = Effect.fnUntraced(function* (mission: StoredMission): Cleaning<string | undefined> {
  const { id, spec, closed } = mission
  const because = `${yield* missionFolder(id)} holds the only copy of its work, since`
  if (closed?.delivery)
    return (yield* isHeld(spec.root, closed.delivery.commit))
      ? undefined
      : `${because} no branch in ${spec.root} has it.`
  const patch = yield* Effect.option(diffMission(mission))
  return Option.exists(patch, ({ length }) => length === 0) ? undefined : `${because} that never reached a branch.`
})

/** Moved away first, so that a crash leaves the folder whole or gone. */
const removeFolder = Effect.fnUntraced(function* (id: string) {
  const [folder, bin] = [yield* missionFolder(id), yield* scratchFolder()]
  yield* killTagged(folder)
  yield* (yield* FileSystem.FileSystem).rename(folder, join(bin, id))
  yield* removeTree(bin)
}, Effect.scoped)

/** A dispatch that is killed while it takes the base leaves a folder with no mission, and no work in it. */
const sweepUnopened = Effect.fnUntraced(function* (): Cleaning<void> {
  const fs = yield* FileSystem.FileSystem
  const known = new Set(yield* (yield* Capsule).list())
  const yesterday = (yield* Clock.currentTimeMillis) - Duration.toMillis("1 day")
  for (const id of yield* Effect.orElseSucceed(fs.readDirectory(yield* missionFolder("")), () => [])) {
    const folder = yield* missionFolder(id)
    if (known.has(id) || (yield* fs.exists(workAt(folder).state))) continue
    if (Option.exists((yield* fs.stat(folder)).mtime, (time) => time.getTime() < yesterday)) yield* removeTree(folder)
  }
})
