import { Effect } from "effect"
import type { Missions, MissionsError } from "#harness"
import type { MissionView } from "#schemas"
import { asQueued, isReady, isTended, withAttendance } from "../../daemon/src/roster.js"

/** The Capsule knows only that nobody runs a mission. One that waits for a slot of a live daemon is `queued`. */
export const withQueue = Effect.fnUntraced(function* (
  mission: MissionView,
): Effect.fn.Return<MissionView, MissionsError, Missions> {
  const waitsForSlot =
    mission.status !== "queued" && !mission.pooled && (yield* isReady(mission)) && (yield* isTended(mission.id))
  return waitsForSlot ? asQueued(mission) : yield* withAttendance(mission)
})
