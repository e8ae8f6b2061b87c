import { Effect, Schedule } from "effect"
import { Capsule, type CapsuleError } from "./capsule.js"
import type { EventDraft } from "./events.js"
import { currentState } from "./internal/current-state.js"
import { recordUnowned } from "./internal/inbox.js"
import { RuntimeBus } from "./runtime-bus.js"

/** Adds to the log of a mission that waits, for work that is done outside it. Says whether it did wait. */
export const recordWhileWaiting = Effect.fnUntraced(function* (
  id: string,
  ...drafts: ReadonlyArray<EventDraft>
): Effect.fn.Return<boolean, CapsuleError, Capsule | RuntimeBus> {
  const capsule = yield* Capsule
  const isWaiting = Effect.map(currentState(capsule, id), ({ waiting, close }) => waiting !== undefined && !close)
  const record = Effect.gen(function* () {
    if (!(yield* isWaiting)) return false
    const owner = yield* capsule.claim(id)
    return (yield* isWaiting) && (yield* Effect.as(capsule.append(owner, drafts), true))
  })
  // Whoever holds a mission that waits lets go in a moment.
  const recorded = yield* Effect.retry(Effect.scoped(record), {
    while: ({ _tag }) => _tag === "CapsuleOwned",
    schedule: Schedule.spaced("50 millis"),
    times: 40,
  })
  yield* recordUnowned(capsule, yield* RuntimeBus, id, (yield* currentState(capsule, id)).lastCommand)
  return recorded
})
