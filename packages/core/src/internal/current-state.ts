import { Effect } from "effect"
import type { Capsule, CapsuleError } from "../capsule.js"
import { advance, foldMission, type MissionState } from "./mission-state.js"

const remembered = 2000

const folds = new WeakMap<Capsule, Map<string, MissionState>>()

/** A mission's state as of now. A log only grows, so a recent fold is carried on and not made again. */
export const currentState = Effect.fnUntraced(function* (
  capsule: Capsule,
  id: string,
): Effect.fn.Return<MissionState, CapsuleError> {
  const recent = folds.get(capsule) ?? new Map<string, MissionState>()
  folds.set(capsule, recent)
  const known = recent.get(id)
  // The last event that is known is read again: if its hash has changed, so has the log before it.
  const [last, ...fresh] = known ? yield* capsule.read(id, known.seq - 1) : []
  const state = known && last?.hash === known.hash ? fresh.reduce(advance, known) : foldMission(yield* capsule.read(id))

  // A Map keeps the order of insertion, so its first key is the one that was read longest ago.
  recent.delete(id)
  recent.set(id, state)
  if (recent.size > remembered) recent.delete(recent.keys().next().value ?? id)
  return state
})
