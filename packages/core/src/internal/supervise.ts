import { Clock, Effect } from "effect"
import { outOfTime } from "../budget.js"
import { draft } from "../events.js"
import { DispatchStopped } from "../halt.js"
import { cancelled, millisLeft } from "./mission-state.js"
import type { Ownership } from "./ownership.js"

/** Interrupts the work, whatever it is doing, when its time is up or it is cancelled. */
export const supervise = Effect.fnUntraced(function* <A, E, R>(
  run: Ownership,
  work: Effect.Effect<A, E, R>,
): Effect.fn.Return<A, E | DispatchStopped, R> {
  const remaining = millisLeft(run.budget, run.state())
  if (run.state().cancelled) return yield* new DispatchStopped(cancelled)
  if (remaining <= 0) return yield* outOfTime(run.budget)

  return yield* Effect.raceAllFirst([work, untilCancelled(run), untilOutOfTime(run, remaining)])
})

/** Stops the work while the mission still has `reserve` milliseconds in which to make something of that. */
export const leavingTime = <A, E, R>(
  run: Ownership,
  reserve: number,
  work: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | DispatchStopped, R> =>
  Effect.suspend(() =>
    Effect.raceFirst(untilOutOfTime(run, millisLeft(run.budget, run.state()) - reserve, false), work),
  )

const untilCancelled = Effect.fnUntraced(function* (run: Ownership) {
  while (!run.state().cancelled) yield* Effect.andThen(run.awaitCommand, run.takeCommands)
  return yield* new DispatchStopped(cancelled)
})

const tick = 1000

/**
 * Time is counted in ticks, and one that comes far too late counts as on time. So neither a closed lid, which stops the
 * timers, nor a SIGSTOP, which does not, uses up the budget.
 */
const untilOutOfTime = Effect.fnUntraced(function* (run: Ownership, budget: number, records = true) {
  let [remaining, before] = [budget, yield* Clock.currentTimeMillis]
  while (remaining > 0) {
    const planned = Math.min(tick, remaining)
    yield* Effect.sleep(planned)
    const now = yield* Clock.currentTimeMillis
    const late = Math.max(0, now - before - planned)
    // Running time is read from the events' dates, so they must say what was not.
    if (records && late > tick) yield* run.append(draft("mission.sleep", { millis: late }))
    remaining -= planned + (late > tick ? 0 : late)
    before = now
  }
  return yield* outOfTime(run.budget)
})
