import { Effect, type Scope } from "effect"
import { type Capsule, queueMission, type RuntimeBus, readMission, recordReview } from "#core"
import type { MissionView } from "#schemas"
import { removeTree, scratchFolder, type Vault, vaultIn } from "#workspace"
import { findMission } from "../archive.js"
import { refuse, type Task, type TaskGen } from "../errors.js"
import { missionFolder } from "../folders.js"
import { showMission } from "../members.js"
import { packBase } from "../pool/depart.js"
import type { MissionId, Spec } from "../spec.js"
import { termsOf } from "./repository-mission.js"

/** `specify` fills a vault, and says what is in it. */
export const queue = Effect.fnUntraced(function* (
  id: MissionId,
  pool: boolean,
  specify: (vault: Vault) => Task<Spec, Capsule | RuntimeBus | Scope.Scope>,
): TaskGen<MissionView, Capsule | RuntimeBus | Scope.Scope> {
  if (yield* readMission(id)) return yield* refuse("state", `Mission ${id} exists.`)
  const directory = yield* pool ? scratchFolder() : missionFolder(id)
  // A process that was killed while it created this id may have left half a base.
  if (!pool) yield* removeTree(directory)
  const vault = vaultIn(directory)
  // Once the mission is opened the folder is its own, even if the caller has gone.
  const unopened = Effect.map(readMission(id), (mission) => mission === undefined)
  const { follows } = yield* specify(vault).pipe(
    Effect.flatMap((spec): Task<Spec, Capsule> => (pool ? packBase(spec, vault, id) : Effect.succeed(spec))),
    Effect.tap((spec) => Effect.uninterruptible(queueMission(termsOf(spec), id))),
    Effect.onError(() => Effect.ignore(Effect.when(removeTree(directory), unopened))),
  )
  const old = follows && (yield* findMission(follows.id))
  // What a person has taken stays taken.
  if (old)
    yield* recordReview(
      old.id,
      old.endedAt,
      old.review === "applied" || old.review === "accepted" ? old.review : "superseded",
      id,
    )
  return yield* showMission(yield* findMission(id))
})
