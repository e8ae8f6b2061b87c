import { Effect, FileSystem } from "effect"
import { Capsule } from "#core"
import { isOver } from "#schemas"
import { deliveryRef, diffIn, isHeld, putOnBranch, type System, userGit } from "#workspace"
import { refuse, type Task } from "../errors.js"
import { branchOf } from "../folders.js"
import type { StoredMission } from "../mission-view.js"
import { receive, scratchVault } from "./arrive.js"
import { artifactsOf } from "./bundle.js"
import { bringDrafts } from "./drafts.js"
import { isPooled, type PooledSpec, shipments } from "./shipments.js"

/** Puts the result of a pool's mission on its branch, and stages its drafts, if its repository is on this machine. */
export const bringHome = (mission: StoredMission): Task<void, Capsule> =>
  Effect.gen(function* () {
    const { id, spec, closed } = mission
    if (!isPooled(spec) || !isOver(mission) || !(yield* (yield* FileSystem.FileSystem).exists(spec.root))) return
    const events = yield* (yield* Capsule).read(id)
    yield* bringDrafts(spec, events)
    if (!closed?.delivery) return
    const { commit } = closed.delivery
    if (yield* isHeld(spec.root, commit)) return

    const results = shipments(events, "travel.result")
    const vault = yield* scratchVault(id, spec)
    yield* receive(yield* artifactsOf(id), vault, results.filter((result) => result.commit === commit).slice(-1))
    yield* vault.git(["update-ref", deliveryRef(commit), commit])
    const isOurs = (tip: string) => Effect.succeed(results.some((result) => result.commit === tip))
    const { note } = yield* putOnBranch(spec.root, vault, branchOf(id), commit, isOurs)
    if (note) yield* Effect.logWarning(note)
  }).pipe(
    Effect.scoped,
    // Another command may be doing the same.
    Effect.retry({ times: 1 }),
    Effect.catchTag("WorkspaceError", ({ message }) =>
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
export const diffOfPooled = (mission: StoredMission, spec: PooledSpec): Task<Uint8Array, Capsule> =>
  Effect.gen(function* () {
    yield* tryToBringHome(mission)
    const closed = isOver(mission) ? mission.closed : null
    if (closed && !closed.delivery) return new Uint8Array()
    if (closed?.delivery && (yield* isHeld(spec.root, closed.delivery.commit)))
      return (yield* diffIn(userGit(spec.root), spec.base, closed.delivery.commit)).bytes

    const events = yield* (yield* Capsule).read(mission.id)
    const shipped =
      closed || spec.campaign ? shipments(events, "travel.result").slice(-1) : shipments(events, "travel.work")
    const last = shipped.at(-1)
    if (!last) return new Uint8Array()
    const vault = yield* scratchVault(mission.id, spec)
    yield* receive(yield* artifactsOf(mission.id), vault, shipped)
    return (yield* diffIn(vault.git, spec.base, last.commit)).bytes
  }).pipe(Effect.scoped)
