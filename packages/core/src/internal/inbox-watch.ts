import { type Duration, Effect } from "effect"
import type { CapsuleError } from "../capsule.js"

export interface Inboxes {
  /** The highest id in each of these inboxes. One that is empty may be left out. */
  newest(
    missionIds: ReadonlyArray<string>,
  ): Effect.Effect<ReadonlyArray<{ readonly missionId: string; readonly id: number }>, CapsuleError>
}

type AwaitCommand = (missionId: string, after: number) => Effect.Effect<void>

interface Waiter {
  readonly missionId: string
  readonly after: number
  readonly wake: () => void
}

/** One query an interval serves every mission that this process runs, and none is made while it runs none. */
export const watchInboxes = (transport: Inboxes, interval: Duration.Input): AwaitCommand => {
  const waiters = new Set<Waiter>()
  let polling = false

  const poll = Effect.gen(function* () {
    while (waiters.size > 0) {
      yield* Effect.sleep(interval)
      const waiting = [...waiters]
      if (waiting.length === 0) break
      // If it cannot be read, each owner is sent to find that out for itself.
      const newest = yield* transport.newest(waiting.map(({ missionId }) => missionId)).pipe(
        Effect.map((rows) => new Map(rows.map(({ missionId, id }) => [missionId, id]))),
        Effect.catchCause(() => Effect.undefined),
      )
      for (const { missionId, after, wake } of waiting) if (!newest || (newest.get(missionId) ?? 0) > after) wake()
    }
    polling = false
  })

  return (missionId, after) =>
    Effect.flatMap(Effect.context<never>(), (context) =>
      Effect.callback<void>((resume) => {
        const leave = () => void waiters.delete(waiter)
        const waiter: Waiter = { missionId, after, wake: () => resume(Effect.sync(leave)) }
        waiters.add(waiter)
        if (!polling) {
          polling = true
          Effect.runForkWith(context)(poll)
        }
        return Effect.sync(leave)
      }),
    )
}
