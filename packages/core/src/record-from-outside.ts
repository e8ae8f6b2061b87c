import { Effect, Schedule } from "effect"
import { Capsule, type CapsuleError } from "./capsule.js"
import { draft, type EventDraft } from "./events.js"
import { currentState, summaryOf } from "./internal/current-state.js"
import { recordUnowned } from "./internal/inbox.js"
import type { MissionState } from "./internal/mission-state.js"
import { RuntimeBus } from "./runtime-bus.js"
import type { Review } from "./verdict.js"

/** Adds what `draftsFor` makes of a mission's state to its log, from outside it. Says whether there was anything to add. */
const recordFromOutside = Effect.fnUntraced(function* (
  id: string,
  draftsFor: (state: MissionState) => ReadonlyArray<EventDraft>,
): Effect.fn.Return<boolean, CapsuleError, Capsule | RuntimeBus> {
  const capsule = yield* Capsule
  const wanted = Effect.map(currentState(capsule, id), draftsFor)
  const record = Effect.gen(function* () {
    if ((yield* wanted).length === 0) return false
    const owner = yield* capsule.claim(id)
    const added = yield* capsule.append(owner, yield* wanted)
    yield* Effect.ignore(capsule.summarize(owner, summaryOf(yield* currentState(capsule, id))))
    return added.length > 0
  })
  // Whoever holds a mission that waits, or has ended, lets go in a moment.
  const recorded = yield* Effect.retry(Effect.scoped(record), {
    while: ({ _tag }) => _tag === "CapsuleOwned",
    schedule: Schedule.spaced("50 millis"),
    times: 40,
  })
  yield* recordUnowned(capsule, yield* RuntimeBus, id, (yield* currentState(capsule, id)).lastCommand)
  return recorded
})

type Recording = Effect.Effect<boolean, CapsuleError, Capsule | RuntimeBus>

/** For work that is done outside a mission while it waits. Says whether it did wait. */
export const recordWhileWaiting = (id: string, ...drafts: ReadonlyArray<EventDraft>): Recording =>
  recordFromOutside(id, ({ waiting, close }) => (waiting && !close ? drafts : []))

/** Says whether the mission still had the ending that was reviewed, which is known by its time. */
export const recordReview = (id: string, endedAt: string | null, review: Review | null, by?: string): Recording =>
  recordFromOutside(id, ({ close }) =>
    close?.at === endedAt ? [draft("mission.review", { review, status: close.status, by })] : [],
  )
