import { Duration, Effect, Schedule } from "effect"
import type { Fault } from "./fault.js"

export interface RetryOptions {
  /** How often a failed request is sent again. Default 8. */
  readonly retries?: number | undefined
  /** The first wait, which then doubles up to 30 seconds. Default 500 ms. */
  readonly retryDelay?: Duration.Input | undefined
}

const longestBackoff = Duration.seconds(30)
/** A longer Retry-After is the caller's to wait for, since it can park the mission. */
const longestRetryAfter = Duration.minutes(2)

const allowance = (fault: Fault, hasAnswered: boolean): number => {
  // An address that has answered is right, and the network may come back, as when a laptop wakes.
  if (fault.kind === "transient" || (fault.kind === "unreachable" && hasAnswered)) {
    return (fault.retryAfterMillis ?? 0) > Duration.toMillis(longestRetryAfter) ? 0 : Number.POSITIVE_INFINITY
  }
  if (fault.kind === "garbled") return 4
  // A wrong address should be reported within seconds, and each silence costs a whole idle timeout.
  return fault.kind === "unreachable" || fault.kind === "silent" ? 2 : 0
}

export const retrySchedule = (
  { retries = 8, retryDelay = "500 millis" }: RetryOptions,
  hasAnswered = false,
): Schedule.Schedule<unknown, Fault> =>
  Schedule.exponential(retryDelay).pipe(
    Schedule.setInputType<Fault>(),
    Schedule.while(({ input, attempt }) => attempt <= Math.min(retries, allowance(input, hasAnswered))),
    Schedule.jittered,
    Schedule.modifyDelay(({ input, duration }) =>
      Effect.succeed(
        Duration.max(Duration.min(duration, longestBackoff), Duration.millis(input.retryAfterMillis ?? 0)),
      ),
    ),
  )
