import { Effect, Schedule, type Scope } from "effect"
import type { SqlClient } from "effect/sql"
import type { CapsuleDef, CapsuleWrite, Head, RuntimeBusDef, StoredEvent } from "#core"
import { type Explain, sqlInbox, sqlRecords } from "../sql-backend.js"

/** A quarter of the lease. */
const renewal = Schedule.spaced("2 seconds")

/** Every statement here may be sent twice, since a connection can break between a commit and the word of it. */
export const postgresCapsule = Effect.fnUntraced(function* (
  sql: SqlClient.SqlClient,
  explain: Explain,
): Effect.fn.Return<CapsuleDef, never, Scope.Scope> {
  /** The epoch of each mission that this store owns. A claim that is not here lapses, even if it was never released. */
  const held = new Map<string, number>()

  // A row that is locked is in a commit, which renews it too. Waiting for it could deadlock.
  const renew = () => sql`UPDATE missions SET renewed = now() WHERE number IN (
    SELECT number FROM missions JOIN unnest(${[...held.keys()]}::text[], ${[...held.values()]}::int[]) AS held (id, epoch)
    USING (id, epoch) WHERE renewed IS NOT NULL FOR NO KEY UPDATE OF missions SKIP LOCKED)`
  yield* Effect.suspend(() => (held.size === 0 ? Effect.void : Effect.ignore(renew()))).pipe(
    Effect.repeat(renewal),
    Effect.forkScoped,
  )

  // A first try that arrives after its repeat, and after later commits, must not move the head back.
  const commit = (writes: ReadonlyArray<CapsuleWrite>) => {
    const owners = [...Map.groupBy(writes, ({ owner }) => owner)].map(([{ missionId, epoch }, own]) => {
      const last = own.flatMap(({ events }) => events).at(-1)
      const summary = own.findLast(({ summary }) => summary !== undefined)?.summary
      const standing = own.findLast(({ standing }) => standing !== undefined)?.standing
      return { id: missionId, epoch, seq: last?.seq, hash: last?.hash, standing, summary }
    })
    const events = writes.flatMap(({ owner: { epoch }, events }) => events.map((event) => ({ ...event, epoch })))
    const column = (name: keyof StoredEvent | "epoch") => events.map((event) => event[name])
    return sql<{ id: string; epoch: number }>`WITH current AS (
        UPDATE missions SET renewed = now(), last_seq = coalesce(owners.seq, last_seq),
          last_hash = coalesce(owners.hash, last_hash), ended = coalesce(owners.standing <> 'open', ended),
          in_doubt = coalesce(owners.standing = 'in doubt', in_doubt)
        FROM json_to_recordset(${JSON.stringify(owners)}::text::json)
          AS owners (id text, epoch int, seq int, hash text, standing text, summary text)
        WHERE missions.id = owners.id AND missions.epoch = owners.epoch AND renewed IS NOT NULL
          AND coalesce(owners.seq >= last_seq, true)
        RETURNING missions.id, missions.epoch, summary
      ), appended AS (
        INSERT INTO events (mission_id, seq, at, thread, type, data, hash)
        SELECT id, seq, at, thread, type, data, hash FROM current JOIN unnest(
          ${column("missionId")}::text[], ${column("epoch")}::int[], ${column("seq")}::int[], ${column("at")}::text[],
          ${column("thread")}::text[], ${column("type")}::text[], ${column("data")}::text[], ${column("hash")}::text[]
        ) AS drafts (id, epoch, seq, at, thread, type, data, hash) USING (id, epoch)
        ON CONFLICT DO NOTHING
      ), summarized AS (
        INSERT INTO summaries (mission_id, summary) SELECT id, summary FROM current WHERE summary IS NOT NULL
        ON CONFLICT (mission_id) DO UPDATE SET summary = excluded.summary
      ) SELECT id, epoch FROM current`.pipe(
      Effect.map((rows) => new Map(rows.map(({ id, epoch }) => [id, epoch]))),
      Effect.map((epochs) => writes.map(({ owner }) => epochs.get(owner.missionId) === owner.epoch)),
      explain,
    )
  }

  return {
    ...sqlRecords(sql, explain),
    commit,
    claim: Effect.fnUntraced(function* (missionId: string, force: boolean) {
      const [row] = yield* explain(sql<Head & { epoch: number }>`INSERT INTO missions (id, epoch, claim, renewed)
        VALUES (${missionId}, 1, ${crypto.randomUUID()}, now())
        ON CONFLICT (id) DO UPDATE SET epoch = missions.epoch + 1, claim = excluded.claim, renewed = now()
        WHERE ${force} OR missions.claim = excluded.claim OR NOT is_held(missions.renewed)
        RETURNING epoch, last_seq AS seq, last_hash AS hash`)
      if (!row) return undefined
      const { epoch, ...head } = row
      held.set(missionId, epoch)
      return { epoch, head }
    }),
    release: Effect.fnUntraced(function* ({ missionId, epoch }) {
      if (held.get(missionId) === epoch) held.delete(missionId)
      yield* explain(sql`UPDATE missions SET renewed = NULL WHERE id = ${missionId} AND epoch = ${epoch}`)
    }),
    isOwned: (missionId) =>
      explain(
        Effect.map(sql`SELECT FROM missions WHERE id = ${missionId} AND is_held(renewed)`, (rows) => rows.length > 0),
      ),
  }
})

export const postgresInbox = (sql: SqlClient.SqlClient, explain: Explain): RuntimeBusDef => ({
  ...sqlInbox(sql, explain),
  // Numbered under the mission's row lock. From a sequence, a later number could commit first and hide an earlier one.
  enqueue: Effect.fnUntraced(function* (missionId, command) {
    yield* explain(sql`WITH next AS (
        UPDATE missions SET last_command = last_command + 1 WHERE id = ${missionId} RETURNING id, last_command
      ) INSERT INTO commands (mission_id, id, sending, command)
      SELECT id, last_command, ${crypto.randomUUID()}::uuid, ${JSON.stringify(command)} FROM next
      ON CONFLICT (sending) DO NOTHING`)
  }),
})
