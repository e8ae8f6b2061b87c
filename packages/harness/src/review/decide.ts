import { Effect } from "effect"
import { type Capsule, type Review, type RuntimeBus, recordReview } from "#core"
import type { MissionView } from "#schemas"
import { findEnded, findMission } from "../archive.js"
import { refuse, type TaskGen } from "../errors.js"
import { showMission } from "../members.js"
import type { StoredMission } from "../mission-view.js"

type Deciding = TaskGen<MissionView, Capsule | RuntimeBus>

const setReview = Effect.fnUntraced(function* (
  { id, endedAt, review: was }: StoredMission,
  review: Review | null,
): Deciding {
  if (review !== was && !(yield* recordReview(id, endedAt, review)))
    return yield* refuse("state", `Mission ${id} has been continued meanwhile. Look at it again.`)
  return yield* showMission(yield* findMission(id))
})

/** A person has looked at the doubt, and takes the work all the same. */
export const acceptMission = Effect.fnUntraced(function* (prefix: string): Deciding {
  const mission = yield* findEnded(prefix)
  const { id, status, review } = mission
  if (status === "done") return yield* refuse("state", `Mission ${id} is done, so there is no doubt to accept.`)
  if (status !== "unverified")
    return yield* refuse(
      "state",
      `Mission ${id} is ${status}, and only unverified work can be accepted. \`theseus retry ${id}\` goes on with it.`,
    )
  return yield* setReview(mission, review === "applied" ? review : "accepted")
})

export const dismissMission = Effect.fnUntraced(function* (prefix: string, undo: boolean): Deciding {
  const mission = yield* findEnded(prefix)
  if (undo && mission.review !== "dismissed") return yield* refuse("state", `Mission ${mission.id} is not dismissed.`)
  return yield* setReview(mission, undo ? null : "dismissed")
})
