import { Clock, Effect } from "effect"
import { outOfTime } from "../budget.js"
import { draft } from "../events.js"
import { DispatchStopped } from "../halt.js"

import { cancelled } from "./mission-state.js"
import type { Run } from "./run.js"

/** Interrupts the work, whatever it is doing, when its time is up or it is cancelled. */
export const supervise = Effect.fnUntraced(function* <A, E, R>(
  run: Run,
  work: Effect.Effect<A, E, R>,
): Effect.fn.Return<A, E | DispatchStopped, R> {
  const remaining = run.budget.millis - (run.state().millis - run.state().unchargedMillis)
  if (run.state().cancelled) return yield* new DispatchStopped(cancelled)
  if (remaining <= 0) return yield* outOfTime(run.budget)

  return yield* Effect.raceAllFirst([work, untilCancelled(run), untilOutOfTime(run, remaining)])
})

const untilCancelled = Effect.fnUntraced(function* (run: Run) {
  while (!run.state().cancelled) yield* Effect.andThen(run.awaitCommand, run.takeCommands)
  return yield* new DispatchStopped(cancelled)
})

const tick = 2000

const untilOutOfTime = Effect.fnUntraced(function* (run: Run, remaining: number) {
  const clock = yield* Clock.Clock
  const awake = () => Number(clock.monotonicTimeNanosUnsafe() / 1_000_000n)
  const deadline = awake() + remaining
  // While a machine sleeps its date moves on and its timers stand still. Only differences of this mean anything.
  const asleep = () => clock.currentTimeMillisUnsafe() - awake()
  while (awake() < deadline) {
    const before = asleep()
    yield* Effect.sleep(Math.min(tick, deadline - awake()))
    // Running time is read from the events' dates, and a closed lid must not use it up.
    const millis = asleep() - before
    if (millis > 1000) yield* run.append(draft("mission.sleep", { millis }))
  }
  return yield* outOfTime(run.budget)
})
