import { join } from "node:path"
import { Effect, FileSystem, Option } from "effect"
import { Machine, refuse, type Steps } from "../machine.js"
import { isOver, type StoredMission } from "../mission-view.js"
import { line, userGit } from "../workspace/git.js"
import { removeTree } from "../workspace/process.js"
import { missionFolder } from "../workspace/workspace.js"

export interface Cleanup {
  /** The ids whose folders were removed. Their Capsules stay. */
  readonly removed: ReadonlyArray<string>
  readonly kept: ReadonlyArray<{ readonly id: string; readonly why: string }>
}

/** The refs of the user's repository that hold a commit. None, if the repository or the commit is gone. */
const refsHolding = (root: string, commit: string) =>
  line(userGit(root)(["for-each-ref", "--format=%(refname)", "--contains", commit])).pipe(
    Effect.map((refs) => refs.split("\n").filter((ref) => ref !== "")),
    Effect.orElseSucceed((): Array<string> => []),
  )

/** Why a mission's folder holds the only copy of its work, if it does. */
const onlyCopy = Effect.fnUntraced(function* (mission: StoredMission): Steps<string | undefined> {
  const { status, spec, closed } = mission
  if (!isOver(mission)) return `it is ${status}`
  if (!closed) return "its work never reached a branch"
  const held = !closed.delivery || (yield* refsHolding(spec.root, closed.delivery.commit)).length > 0
  return held ? undefined : `no branch in ${spec.root} holds its work any more`
})

/** Removes the folders of ended missions whose work is safe in its repository, and what crashed runs left behind. */
export const collectGarbage = Effect.fnUntraced(function* (missions: ReadonlyArray<StoredMission>): Steps<Cleanup> {
  const fs = yield* FileSystem.FileSystem
  const removed: Array<string> = []
  const kept: Array<{ id: string; why: string }> = []
  for (const mission of missions) {
    const folder = yield* missionFolder(mission.id)
    if (!(yield* fs.exists(folder))) continue
    const why = yield* onlyCopy(mission)
    if (why) kept.push({ id: mission.id, why })
    else
      yield* Effect.andThen(
        removeTree(folder),
        Effect.sync(() => removed.push(mission.id)),
      )
  }

  const scratch = join((yield* Machine).home, "scratch")
  for (const name of yield* Effect.orElseSucceed(fs.readDirectory(scratch), () => [])) {
    const inUse = yield* Effect.isSuccess(Effect.try(() => process.kill(Number.parseInt(name, 10), 0)))
    if (!inUse) yield* removeTree(join(scratch, name))
  }
  return { removed, kept }
})

/** Removes an ended mission's folder and branch. Returns what a person should know of what went. */
export const discardMission = Effect.fnUntraced(function* (mission: StoredMission, force: boolean): Steps<string> {
  const { id, spec, closed } = mission
  const folder = yield* missionFolder(id)
  const hasFolder = yield* (yield* FileSystem.FileSystem).exists(folder)
  const why = hasFolder ? yield* onlyCopy(mission) : undefined
  if (why && !force) {
    return yield* refuse(
      "state",
      `${folder} holds the only copy of this work: ${why}. Pass --force to delete it for good.`,
    )
  }
  const said = [`Discarded ${id}. Its log is kept.`, ...(why ? ["The only copy of its work is deleted."] : [])]

  if (closed?.delivery) {
    const { commit, branch } = closed.delivery
    const git = userGit(spec.root)
    const tip = Option.getOrUndefined(
      yield* Effect.option(line(git(["rev-parse", "--verify", `refs/heads/${branch}`]))),
    )
    if (tip === commit) {
      yield* git(["branch", "--delete", "--force", branch])
      const last = (yield* refsHolding(spec.root, commit)).length === 0
      said.push(
        last
          ? `${branch} was the only branch with this work. Until git prunes it, \`git branch ${branch} ${commit}\` brings it back.`
          : `Deleted ${branch}.`,
      )
    } else if (tip) said.push(`${branch} is kept, since it has commits that are not the mission's.`)
  }
  yield* removeTree(folder)
  return said.join(" ")
})
