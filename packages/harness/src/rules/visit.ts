import { Clock, Effect, Schedule } from "effect"
import { Capsule, type CapsuleError, type CapsuleEvent, type EventDraft, known, RuntimeBus } from "theseus-missions"

/**
 * Adds an event to the Capsule of a mission that is under way with no owner, as one is while a host works on it. Says
 * whether it could: nothing is added after a mission's end, nor beside a live owner.
 */
export const recordAsVisitor = (
  id: string,
  event: EventDraft,
): Effect.Effect<boolean, CapsuleError, Capsule | RuntimeBus> =>
  visit(id, [event]).pipe(
    // Another visitor, or the sender of a command, holds it only for a moment.
    Effect.retry({ while: ({ _tag }) => _tag === "CapsuleOwned", schedule: Schedule.spaced("50 millis"), times: 20 }),
    Effect.tap(() => takeLateCommands(id)),
    Effect.catchTag("CapsuleOwned", () => Effect.succeed(false)),
  )

const visit = Effect.fnUntraced(function* (id: string, drafts: ReadonlyArray<EventDraft>) {
  const capsule = yield* Capsule
  const owner = yield* capsule.claim(id)
  const events = yield* capsule.read(id)
  const lastWork = events.findLast(({ type }) => type !== "mission.command")
  if (!lastWork || lastWork.type === "mission.close") return false
  // The time between two events counts as running time, unless it is said to have been slept.
  const millis = Math.max(0, (yield* Clock.currentTimeMillis) - Date.parse(lastWork.at))
  yield* capsule.append(owner, [{ thread: "main", type: "mission.sleep", data: { millis, unowned: true } }, ...drafts])
  return true
}, Effect.scoped)

/** Whoever lets go of a Capsule looks at its inbox, since a sender that found it held has left their command there. */
const takeLateCommands = Effect.fnUntraced(
  function* (id: string) {
    const [capsule, bus] = [yield* Capsule, yield* RuntimeBus]
    const unrecorded = Effect.flatMap(capsule.read(id), (events) => bus.inbox(id, lastCommand(events)))
    const record = Effect.gen(function* () {
      const owner = yield* capsule.claim(id)
      yield* capsule.append(
        owner,
        (yield* unrecorded).map((data) => ({ thread: "main", type: "mission.command", data })),
      )
    })
    while ((yield* unrecorded).length > 0) yield* Effect.scoped(record)
  },
  Effect.catchTag("CapsuleOwned", () => Effect.void),
)

const lastCommand = (events: ReadonlyArray<CapsuleEvent>): number =>
  events.map(known).findLast((event) => event.type === "mission.command")?.data.id ?? 0
