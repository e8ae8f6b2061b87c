import { Effect } from "effect"
import { Migrator, SqlClient, type SqlError } from "effect/sql"
import { CapsuleUnavailable } from "#core"

type Migration = Effect.Effect<void, SqlError.SqlError, SqlClient.SqlClient>

export type Migrations = Readonly<Record<string, Migration>>

export const statements = (...ddl: ReadonlyArray<string>): Migration =>
  SqlClient.SqlClient.use((sql) => Effect.forEach(ddl, (statement) => sql.unsafe(statement), { discard: true }))

/** The end of format 2's migration, in both dialects. A close's data starts with its status. */
export const indexingDoubts: ReadonlyArray<string> = [
  `UPDATE missions SET in_doubt = true WHERE ended
    AND (SELECT data FROM events WHERE mission_id = missions.id ORDER BY seq DESC LIMIT 1) LIKE '{"status":"unverified"%'`,
  "CREATE INDEX missions_unsettled ON missions (number) WHERE NOT ended OR in_doubt",
]

/** Only ever add to this. The highest number is the format's version. */
export const sqliteMigrations: Migrations = {
  "1_capsule": statements(
    `CREATE TABLE missions (
      number INTEGER PRIMARY KEY,
      id TEXT NOT NULL UNIQUE,
      epoch INTEGER NOT NULL,
      owner TEXT
    )`,
    `CREATE TABLE events (
      mission_id TEXT NOT NULL,
      seq INTEGER NOT NULL,
      at TEXT NOT NULL,
      thread TEXT NOT NULL,
      type TEXT NOT NULL,
      data TEXT NOT NULL,
      hash TEXT NOT NULL,
      PRIMARY KEY (mission_id, seq)
    )`,
    `CREATE TABLE artifacts (
      mission_id TEXT NOT NULL,
      id TEXT NOT NULL,
      content BLOB NOT NULL,
      PRIMARY KEY (mission_id, id)
    )`,
    "CREATE TABLE summaries (mission_id TEXT PRIMARY KEY, summary TEXT NOT NULL)",
    "CREATE TABLE commands (id INTEGER PRIMARY KEY AUTOINCREMENT, mission_id TEXT NOT NULL, command TEXT NOT NULL)",
    "CREATE INDEX commands_by_mission ON commands (mission_id, id)",
  ),
  "2_review": statements(
    "ALTER TABLE missions ADD COLUMN ended INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE missions ADD COLUMN in_doubt INTEGER NOT NULL DEFAULT 0",
    `UPDATE missions SET ended = 1
      WHERE (SELECT type FROM events WHERE mission_id = missions.id ORDER BY seq DESC LIMIT 1) = 'mission.close'`,
    ...indexingDoubts,
  ),
}

export const migrate = Effect.fnUntraced(function* (
  migrations: Migrations,
): Effect.fn.Return<void, CapsuleUnavailable | Migrator.MigrationError | SqlError.SqlError, SqlClient.SqlClient> {
  const latest = Object.keys(migrations).length
  const sql = yield* SqlClient.SqlClient
  // Looking first keeps a reader from waiting for the write lock. With no table yet, there is nothing to find.
  const [found] = yield* sql<{ version: number | null }>`SELECT max(migration_id) AS version FROM migrations`.pipe(
    Effect.orElseSucceed(() => []),
  )
  const version = found?.version ?? 0
  if (version > latest) {
    const message = `it has format ${version}, and this Theseus knows formats up to ${latest}. Upgrade Theseus`
    return yield* new CapsuleUnavailable({ message })
  }
  if (version < latest) yield* Migrator.make({})({ loader: Migrator.fromRecord(migrations), table: "migrations" })
})
