import { Effect } from "effect"
import type { SqlClient, SqlError } from "effect/sql"
import type {
  CapsuleDef,
  CapsuleError,
  CapsuleWrite,
  Command,
  Glance,
  Head,
  RuntimeBusDef,
  StoredEvent,
} from "theseus-missions"
import type { Presence } from "./presence.js"

/** Turns the database's errors into the Capsule's. */
export type Explain = <A>(query: Effect.Effect<A, SqlError.SqlError | CapsuleError>) => Effect.Effect<A, CapsuleError>

export const sqlCapsule = (sql: SqlClient.SqlClient, presence: Presence, explain: Explain): CapsuleDef => {
  const ownership = (missionId: string) =>
    Effect.map(
      sql<{ epoch: number; owner: string | null }>`SELECT epoch, owner FROM missions WHERE id = ${missionId}`,
      ([row]) => row ?? { epoch: 0, owner: null },
    )
  const isLive = (owner: string | null) => (owner === null ? Effect.succeed(false) : presence.isAlive(owner))

  const write = Effect.fnUntraced(function* ({ owner, events, summary }: CapsuleWrite) {
    if ((yield* ownership(owner.missionId)).epoch !== owner.epoch) return false
    for (const { missionId, seq, at, thread, type, data, hash } of events) {
      yield* sql`INSERT INTO events (mission_id, seq, at, thread, type, data, hash)
        VALUES (${missionId}, ${seq}, ${at}, ${thread}, ${type}, ${data}, ${hash})`
    }
    if (summary !== undefined) {
      yield* sql`INSERT INTO summaries (mission_id, summary) VALUES (${owner.missionId}, ${summary})
        ON CONFLICT (mission_id) DO UPDATE SET summary = excluded.summary`
    }
    return true
  })

  return {
    ...sqlRecords(sql, explain),
    claim: Effect.fnUntraced(
      function* (missionId: string, force: boolean) {
        const held = yield* ownership(missionId)
        if (!force && (yield* isLive(held.owner))) return undefined
        const epoch = held.epoch + 1
        yield* sql`INSERT INTO missions (id, epoch, owner) VALUES (${missionId}, ${epoch}, ${yield* presence.self})
          ON CONFLICT (id) DO UPDATE SET epoch = excluded.epoch, owner = excluded.owner`
        const [head = { seq: 0, hash: "" }] =
          yield* sql<Head>`SELECT seq, hash FROM events WHERE mission_id = ${missionId} ORDER BY seq DESC LIMIT 1`
        return { epoch, head }
      },
      (claim) => explain(sql.withTransaction(claim)),
    ),
    release: ({ missionId, epoch }) =>
      explain(Effect.asVoid(sql`UPDATE missions SET owner = NULL WHERE id = ${missionId} AND epoch = ${epoch}`)),
    commit: (writes) => explain(sql.withTransaction(Effect.forEach(writes, write))),
    isOwned: (missionId) => explain(Effect.flatMap(ownership(missionId), ({ owner }) => isLive(owner))),
  }
}

/** What needs no owner, and so reads the same in any dialect. */
export const sqlRecords = (
  sql: SqlClient.SqlClient,
  explain: Explain,
): Omit<CapsuleDef, "claim" | "release" | "commit" | "isOwned"> => ({
  read: (missionId, after) =>
    explain(sql<StoredEvent>`SELECT mission_id AS "missionId", seq, at, thread, type, data, hash FROM events
        WHERE mission_id = ${missionId} AND seq > ${after} ORDER BY seq`),
  list: ({ prefix, open, before, limit = Number.MAX_SAFE_INTEGER }) =>
    sql<{ id: string }>`SELECT id FROM missions WHERE ${sql.and([
      sql`(SELECT type FROM events WHERE mission_id = missions.id ORDER BY seq DESC LIMIT 1)
          <> ${open ? "mission.close" : ""}`,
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
