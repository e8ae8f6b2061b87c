import { Clock, Effect } from "effect"
import { outOfTime } from "../budget.js"
import { draft } from "../events.js"
import { DispatchStopped } from "../halt.js"
import { pollInterval } from "../runtime-bus.js"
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

  return yield* Effect.raceFirst(work, watch(run)).pipe(
    Effect.timeoutOrElse({ duration: remaining, orElse: () => Effect.fail(outOfTime(run.budget)) }),
  )
})

const watch = Effect.fnUntraced(function* (run: Run) {
  let slept = yield* timeAsleep
  while (!run.state().cancelled) {
    yield* Effect.delay(run.takeCommands, pollInterval)
    // Running time is read from the events' dates, and a closed lid must not use it up.
    const millis = (yield* timeAsleep) - slept
    slept += millis
    if (millis > 1000) yield* run.append(draft("mission.sleep", { millis }))
  }
  return yield* new DispatchStopped(cancelled)
})

/** While a machine sleeps its date moves on and its timers stand still. Only differences of this mean anything. */
const timeAsleep = Clock.clockWith((clock) =>
  Effect.succeed(clock.currentTimeMillisUnsafe() - Number(clock.monotonicTimeNanosUnsafe() / 1_000_000n)),
)
