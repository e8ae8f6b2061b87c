import { Effect, Stream } from "effect"
import type { BusEvent } from "#core"
import { Missions, type MissionsError } from "#harness"

/** Hands over each event after `after`, once, for as long as `work` runs, and then those that it left. */
export const following = Effect.fnUntraced(function* <A, E, R>(
  id: string,
  after: number,
  onEvent: (event: BusEvent) => Effect.Effect<void>,
  work: Effect.Effect<A, E, R>,
): Effect.fn.Return<A, E | MissionsError, R | Missions> {
  const missions = yield* Missions
  let seen = after
  const pass = (event: BusEvent) => {
    if ("seq" in event) seen = event.seq
    return onEvent(event)
  }
  const watch = Effect.andThen(Effect.ignore(Stream.runForEach(missions.events(id, after), pass)), Effect.never)
  const result = yield* Effect.raceFirst(watch, work)
  yield* Effect.forEach(yield* missions.log(id, seen), pass)
  return result
})
