// `bun apps/e2e/stored/make.ts N` stores missions in today's format, as the fixtures of format N. It replaces none.

import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratchRoot, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { makeRepo } from "../../../test/world.js"
import { startPostgres } from "../cluster/postgres.js"
import { machine, scripts } from "./machine.js"

const fill = async (target, url?) => {
  mkdirSync(target, { recursive: true })
  await using m = machine(url && { THESEUS_DATABASE_URL: url })
  makeRepo({}, writeFiles(m.repo, { "a.txt": "broken\n" }))
  rmSync(join(m.repo, ".git/hooks"), { recursive: true })
  let runner = url && m.start(["worker"], { THESEUS_HOME: "/mnt/worker" })
  for (const goal of Object.keys(scripts)) {
    const task = ["dispatch", goal, "--repo=/mnt/repo", "--check=grep -q fixed a.txt", "--sandbox=off", "--attempts=1"]
    const id = url && (await m.run(...task, "--detach")).id
    if (!url) runner = m.start(task)
    if (goal === "interrupted") await until(() => existsSync(join(m.folder, "sleeping")))
    else if (url) await until(async () => !/queued|running/.test((await m.run("wait", id)).status))
    else await runner.exited
  }
  runner.kill("SIGKILL")
  await until(async () => (await m.run("list")).missions[0].status !== "running")

  const { missions } = await m.run("list")
  const heads = await Promise.all(
    missions.map(async ({ id }) => JSON.parse((await m.text("log", id)).trim().split("\n").at(-1))),
  )
  const expected = missions.map((mission, n) => ({ mission, seq: heads[n].seq, hash: heads[n].hash }))
  writeFileSync(join(target, "missions.json"), `${JSON.stringify(expected, null, 2)}\n`)
  execFileSync("tar", ["-czf", join(target, "files.tar.gz"), "-C", m.folder, "repo", ...(url ? [] : ["home"])])
}

const format = join(import.meta.dir, `format-${process.argv[2]}`)
if (!/^\d+$/.test(process.argv[2]) || existsSync(format))
  throw new Error("Give the number of a format that has no fixtures yet.")
await fill(join(format, "sqlite"))

using postgres = startPostgres()
const url = await postgres.newDatabase()
await fill(join(format, "postgres"), url)
writeFileSync(
  join(format, "postgres/dump.sql"),
  postgres.run("pg_dump", ["--no-owner", "--inserts", url]).replace(/^\\.*\n/gm, ""),
)
rmSync(scratchRoot, { recursive: true })
