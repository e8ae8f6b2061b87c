import { Effect } from "effect"
import type { Capsule, CapsuleError } from "../capsule.js"
import type { Envelope } from "../commands.js"
import { draft } from "../events.js"
import { currentState } from "./current-state.js"

export interface Inbox {
  /** For the owner: the commands with an id above `after`, in order. */
  inbox(missionId: string, after: number): Effect.Effect<ReadonlyArray<Envelope>, CapsuleError>
}

/**
 * Records the commands after `after`, unless the mission has an owner. A sender calls this once it has enqueued, and
 * whoever held the Capsule once they have let go, so one of the two always sees a command.
 */
export const recordUnowned = Effect.fnUntraced(
  function* (capsule: Capsule, bus: Inbox, missionId: string, after: number): Effect.fn.Return<void, CapsuleError> {
    const record = Effect.gen(function* () {
      const owner = yield* capsule.claim(missionId)
      const { lastCommand } = yield* currentState(capsule, missionId)
      const envelopes = yield* bus.inbox(missionId, lastCommand)
      const drafts = envelopes.map((envelope) => draft("mission.command", envelope))
      yield* capsule.append(owner, drafts)
      return envelopes.at(-1)?.id ?? lastCommand
    })
    let recorded = after
    while ((yield* bus.inbox(missionId, recorded)).length > 0) recorded = yield* Effect.scoped(record)
  },
  Effect.catchTag("CapsuleOwned", () => Effect.void),
)
