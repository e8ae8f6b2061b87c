import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { cli, scratchEnv, startCli } from "../../../test/world.js"
import { startPostgres } from "../cluster/postgres.js"

const fixture = (name) => join(import.meta.dir, "format-1", name)

/** One more mission of format 1, which ended unverified. Its log is not whole, so only the store's index is asked about it. */
const doubted = `INSERT INTO events VALUES ('doubted', 1, '', 'main', 'mission.close', '{"status":"unverified","evidence":"none","reason":null,"closed":null}', '')`
const standings = "SELECT id FROM missions WHERE ended AND in_doubt"

const opensWhole = async (env, backend) => {
  const stored = JSON.parse(readFileSync(fixture(`${backend}/missions.json`), "utf8"))
  for (const { mission, hash } of stored) {
    const { stdout } = await cli(["log", mission.id, "--json"], env)
    expect(JSON.parse(stdout.trim().split("\n").at(-1)).hash).toBe(hash)
  }
  const { missions } = (await cli(["list", "--needs-you", "--json"], env)).json
  expect(missions.map(({ goal }) => goal)).toContain("waiting")
  expect(missions.filter(({ endedAt }) => endedAt)).toEqual([])
}

test("SQLite: a migration that is killed midway leaves format 1, and the next finishes it", async () => {
  const folder = scratch()
  execFileSync("tar", ["-xzf", fixture("sqlite/files.tar.gz"), "--no-same-owner", "-C", folder])
  const env = scratchEnv({ THESEUS_HOME: join(folder, "home") })
  const [file] = new Bun.Glob("home/*.{db,sqlite}").scanSync({ cwd: folder, absolute: true })
  using db = new Database(file)
  db.run(`INSERT INTO missions (id, epoch) VALUES ('doubted', 1); ${doubted}`)
  // It holds the migration up for ever, once that has added its columns.
  db.run(`CREATE VIEW endless AS WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x FROM n;
    CREATE TRIGGER stall AFTER UPDATE ON missions BEGIN SELECT max(x) FROM endless; END`)

  const { child, ended } = startCli(["list"], env)
  const isLocked = () => {
    try {
      return !db.run("BEGIN IMMEDIATE; ROLLBACK")
    } catch {
      return true
    }
  }
  await until(async () => isLocked() && (await Bun.sleep(500).then(isLocked)))
  child.kill("SIGKILL")
  await ended
  expect(db.query("SELECT max(migration_id) FROM migrations").values()).toEqual([[1]])

  db.run("DROP TRIGGER stall")
  await opensWhole(env, "sqlite")
  expect(db.query(standings).values()).toEqual([["doubted"]])
})

test("PostgreSQL: the same", async () => {
  using postgres = startPostgres()
  const url = await postgres.newDatabase()
  const psql = (input) => postgres.run("psql", ["-qAt", "--set=ON_ERROR_STOP=1", url], input).trim()
  psql(readFileSync(fixture("postgres/dump.sql")))
  psql(`INSERT INTO missions (id, epoch, claim, ended) VALUES ('doubted', 1, gen_random_uuid(), true); ${doubted};
    CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3); RETURN NEW; END';
    CREATE TRIGGER stall AFTER UPDATE ON missions FOR EACH ROW EXECUTE FUNCTION stall()`)

  const env = scratchEnv({ THESEUS_DATABASE_URL: url })
  const { child, ended } = startCli(["list"], env)
  await until(() => psql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") === "1")
  child.kill("SIGKILL")
  await ended
  expect(psql("DROP TRIGGER stall ON missions; SELECT max(migration_id) FROM migrations")).toBe("1")

  await opensWhole(env, "postgres")
  expect(psql(standings)).toBe("doubted")
})
