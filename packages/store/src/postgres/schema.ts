import { indexingDoubts, type Migrations, statements } from "../migrations.js"

/** Only ever add to this. The highest number is the format's version. */
export const postgresMigrations: Migrations = {
  "1_capsule": statements(
    // The row holds the log's head, so that a claim and a commit are one statement each. A process that freezes then
    // never does so in the middle of a transaction, with locks that the next owner needs.
    `CREATE TABLE missions (
      number BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      id TEXT COLLATE "C" NOT NULL UNIQUE,
      epoch INTEGER NOT NULL,
      claim UUID NOT NULL,
      renewed TIMESTAMPTZ,
      last_seq INTEGER NOT NULL DEFAULT 0,
      last_hash TEXT NOT NULL DEFAULT '',
      ended BOOLEAN NOT NULL DEFAULT false,
      last_command INTEGER NOT NULL DEFAULT 0
    ) WITH (fillfactor = 70)`,
    "CREATE INDEX missions_not_ended ON missions (number) WHERE NOT ended",
    // Not JSONB, which would reorder what was hashed.
    `CREATE TABLE events (
      mission_id TEXT COLLATE "C" NOT NULL,
      seq INTEGER NOT NULL,
      at TEXT NOT NULL,
      thread TEXT NOT NULL,
      type TEXT NOT NULL,
      data TEXT NOT NULL,
      hash TEXT NOT NULL,
      PRIMARY KEY (mission_id, seq)
    )`,
    `CREATE TABLE artifacts (
      mission_id TEXT COLLATE "C" NOT NULL,
      id TEXT COLLATE "C" NOT NULL,
      content BYTEA NOT NULL,
      PRIMARY KEY (mission_id, id)
    )`,
    `CREATE TABLE summaries (mission_id TEXT COLLATE "C" PRIMARY KEY, summary TEXT NOT NULL)`,
    `CREATE TABLE commands (
      mission_id TEXT COLLATE "C" NOT NULL,
      id INTEGER NOT NULL,
      sending UUID NOT NULL UNIQUE,
      command TEXT NOT NULL,
      PRIMARY KEY (mission_id, id)
    )`,
    // The lease, by the one clock that all share. Nobody could renew while the server was down, so a start renews all.
    `CREATE FUNCTION is_held(renewed TIMESTAMPTZ) RETURNS BOOLEAN LANGUAGE sql STABLE
      RETURN renewed IS NOT NULL AND greatest(renewed, pg_postmaster_start_time()) > now() - INTERVAL '8 seconds'`,
    `CREATE VIEW unattended AS
      SELECT number, id, last_seq AS seq FROM missions WHERE NOT ended AND last_seq > 0 AND NOT is_held(renewed)`,
  ),
  "2_review": statements("ALTER TABLE missions ADD COLUMN in_doubt BOOLEAN NOT NULL DEFAULT false", ...indexingDoubts),
}
