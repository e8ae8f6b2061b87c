import { expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { until } from "../../../test/until.js"
import { git, hasSandbox } from "../../../test/world.js"
import { startPostgres } from "../cluster/postgres.js"
import { machine } from "./machine.js"

const fixtures = [...new Bun.Glob("format-*/*/missions.json").scanSync(import.meta.dir)].map(dirname)

test("there are fixtures of both backends", () =>
  expect(fixtures).toContainValues(["format-1/sqlite", "format-1/postgres", "format-2/sqlite", "format-2/postgres"]))

test.skipIf(!hasSandbox).each(fixtures)(
  "%s opens whole, and its unfinished missions go on to done",
  async (fixture) => {
    const path = (name) => join(import.meta.dir, fixture, name)
    using postgres = fixture.endsWith("postgres") ? startPostgres() : undefined
    const url = await postgres?.newDatabase()
    postgres?.run("psql", ["--quiet", "--set=ON_ERROR_STOP=1", url], readFileSync(path("dump.sql")))
    await using m = machine(url && { THESEUS_DATABASE_URL: url })
    execFileSync("tar", ["-xzf", path("files.tar.gz"), "--no-same-owner", "-C", m.folder])

    // PostgreSQL may still count the dead worker's lease.
    await until(async () => (await m.run("list")).missions[0].status !== "running")
    const stored = JSON.parse(readFileSync(path("missions.json"), "utf8"))
    expect((await m.run("list")).missions).toMatchObject(stored.map(({ mission }) => mission))
    for (const { mission, seq, hash } of stored)
      expect(JSON.parse(await m.text("log", mission.id, `--after=${seq - 1}`))).toMatchObject({ seq, hash })

    const [interrupted, waiting, failed, done] = stored.map(({ mission }) => mission.id)
    expect((await m.run("diff", failed)).diff).toContain("+still broken")
    await m.run("answer", waiting, "fixed")
    if (url) m.start(["worker"], { THESEUS_HOME: "/mnt/worker" })
    for (const id of [interrupted, waiting]) {
      if (url) await until(async () => (await m.run("wait", id)).endedAt)
      else await m.run("resume", id)
    }
    for (const id of [interrupted, waiting, done]) {
      expect(await m.run("wait", id)).toMatchObject({ status: "done", evidence: "checked" })
      expect(await m.run("verify", id)).toMatchObject({ holds: true })
    }
    expect(git(m.repo, "show", `theseus/${interrupted}:ledger`)).toBe("1")
    const retried = await m.run(
      "retry",
      failed,
      "--check=grep -q still a.txt",
      "--no-challenge",
      ...(url ? ["--detach"] : []),
    )
    await until(async () => (await m.run("wait", retried.id)).endedAt)
    expect(await m.run("show", retried.id)).toMatchObject({
      status: "done",
      follows: failed,
      pooled: !!url,
      usage: { steps: 0 },
    })
    expect(await m.run("apply", done)).toMatchObject({ applied: true })
  },
)
