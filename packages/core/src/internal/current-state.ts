import { Effect, Schema } from "effect"
import type { Capsule, CapsuleError, Glance } from "../capsule.js"
import { advance, foldMission, MissionState } from "./mission-state.js"
import { readEvents } from "./read-events.js"

/** Raise it whenever the fold changes: summaries of another format are passed over, and the log is read instead. */
const format = 1

export const summaryOf = (state: MissionState): unknown => ({ format, state })

const isSummary = Schema.is(Schema.Struct({ format: Schema.Literal(format), state: MissionState }))

const remembered = 500

const folds = new WeakMap<Capsule, Map<string, MissionState>>()

/** A mission's state as of now. */
export const currentState = (capsule: Capsule, id: string): Effect.Effect<MissionState, CapsuleError> =>
  Effect.flatMap(capsule.glance([id]), ([glance]) =>
    glance ? stateAt(capsule, glance) : Effect.succeed(foldMission([])),
  )

/** A log only grows, so the latest fold is carried on: the owner's summary, or this process's own if it is newer. */
export const stateAt = Effect.fnUntraced(function* (
  capsule: Capsule,
  { missionId, hash, summary }: Glance,
): Effect.fn.Return<MissionState, CapsuleError> {
  const kept = isSummary(summary) ? summary.state : undefined
  if (kept?.hash === hash) return kept
  const recent = folds.get(capsule) ?? new Map<string, MissionState>()
  folds.set(capsule, recent)
  const own = recent.get(missionId)
  if (own?.hash === hash) return own

  const known = own && own.seq > (kept?.seq ?? 0) ? own : kept
  // The last event that is known is read again: if its hash has changed, so has the log before it.
  const [last, ...fresh] = known ? yield* readEvents(capsule, missionId, known.seq - 1) : []
  const state =
    known && last?.hash === known.hash
      ? fresh.reduce(advance, known)
      : foldMission(yield* readEvents(capsule, missionId))

  // A Map keeps the order of insertion, so its first key is the one that was folded longest ago.
  recent.delete(missionId)
  recent.set(missionId, state)
  if (recent.size > remembered) recent.delete(recent.keys().next().value ?? missionId)
  return state
})
