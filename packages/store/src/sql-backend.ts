import { Effect } from "effect"
import type { SqlClient, SqlError } from "effect/sql"
import type { CapsuleDef, CapsuleError, Command, Glance, RuntimeBusDef, StoredEvent } from "#core"

/** Turns the database's errors into the Capsule's. */
export type Explain = <A>(query: Effect.Effect<A, SqlError.SqlError | CapsuleError>) => Effect.Effect<A, CapsuleError>

/** What needs no owner, and so reads the same in any dialect. */
export const sqlRecords = (
  sql: SqlClient.SqlClient,
  explain: Explain,
): Omit<CapsuleDef, "claim" | "release" | "commit" | "isOwned"> => ({
  sha256: (text) => Bun.SHA256.hash(text, "hex"),
  read: (missionId, after) =>
    explain(sql<StoredEvent>`SELECT mission_id AS "missionId", seq, at, thread, type, data, hash FROM events
        WHERE mission_id = ${missionId} AND seq > ${after} ORDER BY seq`),
  list: ({ prefix, open, unsettled, before, limit = Number.MAX_SAFE_INTEGER }) =>
    sql<{ id: string }>`SELECT id FROM missions WHERE ${sql.and([
      "EXISTS (SELECT 1 FROM events WHERE mission_id = missions.id)",
      // Word for word the index's condition, which SQLite needs in order to use it.
      ...(open || unsettled ? ["(NOT ended OR in_doubt)"] : []),
      ...(open ? ["NOT ended"] : []),
      ...(prefix ? [sql`id >= ${prefix} AND id < ${`${prefix}\u{10FFFF}`}`] : []),
      ...(before === undefined ? [] : [sql`number < (SELECT number FROM missions WHERE id = ${before})`]),
    ])} ORDER BY number DESC LIMIT ${limit}`.pipe(
      Effect.map((rows) => rows.map(({ id }) => id)),
      explain,
    ),
  glance: (missionIds) =>
    explain(sql<Glance<string>>`SELECT id AS "missionId", hash, summary FROM missions
        JOIN events ON events.mission_id = id AND seq = (SELECT max(seq) FROM events WHERE mission_id = id)
        LEFT JOIN summaries ON summaries.mission_id = id
        WHERE ${sql.in("id", missionIds)}`),
  putArtifact: (missionId, id, content) =>
    sql`INSERT INTO artifacts (mission_id, id, content) VALUES (${missionId}, ${id}, ${content})
        ON CONFLICT DO NOTHING`.pipe(Effect.asVoid, explain),
  getArtifact: (missionId, id) =>
    sql<{ content: Uint8Array }>`SELECT content FROM artifacts WHERE mission_id = ${missionId} AND id = ${id}`.pipe(
      Effect.map(([row]) => row?.content),
      explain,
    ),
})

export const sqlInbox = (sql: SqlClient.SqlClient, explain: Explain): RuntimeBusDef => ({
  enqueue: (missionId, command) =>
    sql`INSERT INTO commands (mission_id, command) VALUES (${missionId}, ${JSON.stringify(command)})`.pipe(
      Effect.asVoid,
      explain,
    ),
  newest: (missionIds) =>
    explain(sql<{ missionId: string; id: number }>`SELECT mission_id AS "missionId", max(id) AS id FROM commands
      WHERE ${sql.in("mission_id", missionIds)} GROUP BY mission_id`),
  inbox: (missionId, after) =>
    sql<{ id: number; command: string }>`SELECT id, command FROM commands
      WHERE mission_id = ${missionId} AND id > ${after} ORDER BY id`.pipe(
      Effect.map((rows) => rows.map(({ id, command }) => ({ id, command: JSON.parse(command) as Command }))),
      explain,
    ),
})

export const rootCause = (error: unknown): string => {
  if (!(error instanceof Error)) return String(error)
  return error.cause === undefined ? error.message : rootCause(error.cause)
}
