import { PgClient } from "@effect/sql-pg"
import { Duration, Effect, type Layer, type Redacted, Schema } from "effect"
import { SqlClient, type SqlError } from "effect/sql"

export class PoolError extends Schema.TaggedError<PoolError>()("PoolError", { message: Schema.String }) {}

export interface WorkerInfo {
  /** HOST:PORT, where the other workers reach it. */
  readonly address: string
  readonly parallel: number
  /** False once another worker has tried that address in vain. It is then given no missions. */
  readonly reachable: boolean
}

/** How long a silent worker stays a member. */
export const membership: Duration.Duration = Duration.seconds(8)

export const database = (url: Redacted.Redacted): Layer.Layer<SqlClient.SqlClient, SqlError.SqlError> =>
  PgClient.layer({ url, applicationName: "theseus pool", maxConnections: 3, keepAlive: "10 seconds" })

/** Read from Cluster's own table, since its storage service would create that table and hold a connection for locks. */
export const members: Effect.Effect<ReadonlyArray<WorkerInfo>, SqlError.SqlError, SqlClient.SqlClient> = Effect.gen(
  function* () {
    const sql = yield* SqlClient.SqlClient
    const tables = yield* sql`SELECT WHERE to_regclass('cluster_runners') IS NOT NULL`
    if (tables.length === 0) return []
    return yield* sql<WorkerInfo>`SELECT address, (runner::json ->> 'weight')::int AS parallel, healthy AS reachable
      FROM cluster_runners WHERE last_heartbeat > now() - make_interval(secs => ${Duration.toSeconds(membership)})
      ORDER BY machine_id`
  },
)

/** The workers that are up. It changes nothing. */
export const listWorkers = (url: Redacted.Redacted): Effect.Effect<ReadonlyArray<WorkerInfo>, PoolError> =>
  members.pipe(
    Effect.provide(database(url)),
    Effect.mapError(({ message }) => new PoolError({ message: `The pool's workers cannot be listed: ${message}` })),
  )
