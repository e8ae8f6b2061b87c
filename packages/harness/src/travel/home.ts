import { Effect, FileSystem } from "effect"
import { Capsule, type CapsuleError } from "theseus-missions"
import { refuse, type System, type SystemError } from "../machine.js"
import { isOver, type StoredMission } from "../mission-view.js"
import { branchesOf } from "../workspace/branch.js"
import { line, userGit } from "../workspace/git.js"
import { diffIn } from "../workspace/vault.js"
import { receive, scratchVault } from "./arrive.js"
import { shelfOf, unbundle } from "./bundle.js"
import { bringDrafts } from "./drafts.js"
import { shipments, type TravellingSpec, travels } from "./luggage.js"

type Fetching<A> = Effect.Effect<A, SystemError | CapsuleError, System | Capsule>

/** Whether a ref of the user's repository holds a commit. None does, if the repository or the commit is gone. */
export const isHeld = (root: string, commit: string): Effect.Effect<boolean, never, System> =>
  line(userGit(root)(["for-each-ref", "--count=1", "--contains", commit])).pipe(
    Effect.match({ onSuccess: (refs) => refs !== "", onFailure: () => false }),
  )

/** Puts the result of a pool's mission on its branch, and stages its drafts, if its repository is on this machine. */
export const bringHome = (mission: StoredMission): Fetching<void> =>
  Effect.gen(function* () {
    const { id, spec, closed } = mission
    if (!travels(spec) || !isOver(mission) || !(yield* (yield* FileSystem.FileSystem).exists(spec.root))) return
    const events = yield* (yield* Capsule).read(id)
    yield* bringDrafts(spec, events)
    if (!closed?.delivery) return
    const { commit, branch } = closed.delivery
    if (yield* isHeld(spec.root, commit)) return

    const git = userGit(spec.root)
    const results = shipments(events, "travel.result")
    yield* unbundle(yield* shelfOf(id), git, results.findLast((result) => result.commit === commit)?.bundle ?? [])

    const found = (yield* branchesOf(spec.root, id)).find(({ name }) => name === branch)
    const isFree = !found || (!found.worktree && results.some((result) => result.commit === found.tip))
    const [name, tip] = isFree ? [branch, found?.tip ?? ""] : [`${branch}-${commit.slice(0, 7)}`, ""]
    yield* git(["update-ref", "-m", "theseus: deliver", `refs/heads/${name}`, commit, tip])
    if (!isFree) yield* Effect.logWarning(`${branch} is in your use, so it was left alone. The work is on ${name}.`)
  }).pipe(
    // Another command may be doing the same.
    Effect.retry({ times: 1 }),
    Effect.catchTag("MissionsError", ({ message }) =>
      refuse(
        "repository",
        `The work could not be put in ${mission.spec.root} (${message}). It is safe: \`theseus diff ${mission.id}\` prints it.`,
      ),
    ),
  )

/** For a command that has its answer whether or not the branch can be placed. */
export const tryToBringHome = (mission: StoredMission): Effect.Effect<void, never, System | Capsule> =>
  Effect.catch(bringHome(mission), ({ message }) => Effect.logWarning(message))

/** The patch of a pool's mission, on any machine. One that has not closed is shown as of its last write. */
export const diffAbroad = (mission: StoredMission, spec: TravellingSpec): Fetching<Uint8Array> =>
  Effect.gen(function* () {
    yield* tryToBringHome(mission)
    const closed = isOver(mission) ? mission.closed : null
    if (closed && !closed.delivery) return new Uint8Array()
    if (closed?.delivery && (yield* isHeld(spec.root, closed.delivery.commit)))
      return (yield* diffIn(userGit(spec.root), spec.base, closed.delivery.commit)).bytes

    const events = yield* (yield* Capsule).read(mission.id)
    const shipped = closed ? shipments(events, "travel.result").slice(-1) : shipments(events, "travel.work")
    const last = shipped.at(-1)
    if (!last) return new Uint8Array()
    const vault = yield* scratchVault(mission.id, spec)
    yield* receive(yield* shelfOf(mission.id), vault, shipped)
    return (yield* diffIn(vault.git, spec.base, last.commit)).bytes
  }).pipe(Effect.scoped)
