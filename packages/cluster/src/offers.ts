import { Clock, Effect, Schedule } from "effect"
import type { Sharding } from "effect/cluster"
import { SqlClient } from "effect/sql"
import { members } from "./members.js"
import { place } from "./mission-entity.js"

/** How long a worker that has taken a mission has to show it in the log. */
const patience = 10_000

/** Offers the missions that have no owner and are due, oldest first. It keeps nothing that it could not look up. */
export const offerMissions = Effect.fnUntraced(function* (
  dueAt: (id: string) => Effect.Effect<number, unknown>,
): Effect.fn.Return<void, never, SqlClient.SqlClient | Sharding.Sharding> {
  const sql = yield* SqlClient.SqlClient
  /** By id and length of log, so that a mission that waits for a person is not read again until something happens. */
  let due = new Map<string, number>()

  /** One log that cannot be read must not hold up the rest. The worker that takes it says what is wrong. */
  const dueAtOr = (id: string, later: number) =>
    Effect.suspend(() => dueAt(id)).pipe(Effect.catchCause(() => Effect.succeed(later)))

  const round = Effect.gen(function* () {
    const rows = yield* sql<{
      id: string
      key: string
    }>`SELECT id, id || '@' || seq AS key FROM unattended ORDER BY number`
    const keys = new Set(rows.map(({ key }) => key))
    due = new Map([...due].filter(([key]) => keys.has(key)))

    for (const { id, key } of rows) {
      const now = yield* Clock.currentTimeMillis
      const at = due.get(key) ?? (yield* dueAtOr(id, now + patience))
      due.set(key, at)
      if (at > now) continue
      const workers = (yield* members).filter(({ reachable }) => reachable)
      const answer = yield* place(id, workers.length)
      if (answer === "full") return
      if (answer === "taken") due.set(key, (yield* Clock.currentTimeMillis) + patience)
    }
  })
  // Cluster itself reports a database that has gone away.
  yield* round.pipe(Effect.ignore, Effect.catchDefect(Effect.logError), Effect.repeat(Schedule.spaced("250 millis")))
})
