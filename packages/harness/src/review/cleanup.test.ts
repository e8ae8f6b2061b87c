import { expect, test } from "bun:test"
import { existsSync, readdirSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { writeFiles } from "../../../../test/scratch.js"
import { git, makeRepo, openMissions, sandbox, write } from "../../../../test/world.js"
import { endedMission, loseBranch } from "../../test/ended-mission.js"
import { contentsOf } from "../../test/user-repository.js"

test("after gc the branch still serves diff, verify and apply; discard then says how to get it back", async () => {
  await using mission = await endedMission("echo 1 > a")
  const { id, repo, branch, commit } = mission
  const patch = await mission.diff()

  expect(await mission.gc()).toEqual({ removed: [id], kept: [] })

  expect(existsSync(mission.folder)).toBe(false)
  expect([await mission.diff(), patch]).toEqual([patch, expect.stringContaining("\n+1\n")])
  expect(await mission.verify()).toMatchObject({ holds: true })
  expect(await mission.apply()).toMatchObject({ files: ["a"] })

  const [before, log] = [contentsOf(repo), await mission.log()]
  expect(await mission.discard()).toContain(
    `the only branch with this work. Until git prunes it, \`git branch ${branch} ${commit}\``,
  )
  expect([git(repo, "branch", "--list", branch), contentsOf(repo), await mission.log()]).toEqual(["", before, log])
})

test("the only copy of the work can still be applied, and goes only by force", async () => {
  await using mission = await endedMission("echo 1 > a")
  loseBranch(mission)

  expect(await mission.gc()).toEqual({
    removed: [],
    kept: [{ id: mission.id, why: expect.stringContaining("only copy") }],
  })
  await expect(mission.discard()).rejects.toThrow("Pass --force")
  expect(await mission.apply()).toMatchObject({ files: ["a"] })

  expect(await mission.discard({ force: true })).toContain("The only copy of its work is deleted.")
  await expect(mission.diff()).rejects.toThrow("is gone")
})

test("discard leaves a branch that is checked out", async () => {
  await using mission = await endedMission("echo 1 > a")
  git(mission.repo, "switch", mission.branch)

  expect(await mission.discard()).toContain("is kept, since it is checked out")

  expect(git(mission.repo, "rev-parse", "HEAD")).toBe(mission.commit)
})

test("a live mission shows its work so far, and nothing else may touch it", async () => {
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()]
  await using missions = openMissions((turn) => {
    if (turn === 0) return write("a", "half done\n")
    asked.resolve()
    return answer.promise
  })
  const { id } = await missions.use((m) => m.create({ repo: makeRepo({ a: "0" }), goal: "Fix it", sandbox }))
  expect(await missions.use((m) => m.gc)).toEqual({ removed: [], kept: [{ id, why: "It is queued." }] })
  const running = missions.use((m) => m.run(id))
  await asked.promise

  expect(Buffer.from(await missions.use((m) => m.diff(id))).toString()).toContain("+half done")
  expect(await missions.use((m) => m.gc)).toEqual({ removed: [], kept: [{ id, why: "It is running." }] })
  for (const operation of ["discard", "apply", "verify"])
    await expect(missions.use((m) => m[operation](id, { force: true }))).rejects.toThrow("has not ended: it is running")

  answer.resolve({ text: "Done." })
  expect(await running).toMatchObject({ files: ["a"] })
})

test("gc takes what crashed processes left, but not what is in use or may hold work", async () => {
  await using missions = openMissions()
  const dead = Bun.spawnSync(["true"], { env: missions.env }).pid
  const left = [
    `scratch/${dead}-x`,
    `scratch/${process.pid}-x`,
    "missions/old/git",
    "missions/new/git",
    "missions/used/work",
  ]
  const home = writeFiles(missions.env.THESEUS_HOME, Object.fromEntries(left.map((folder) => [`${folder}/file`, ""])))
  for (const name of ["old", "used"]) utimesSync(join(home, "missions", name), 0, 0)

  await missions.use((m) => m.gc)

  expect(readdirSync(join(home, "scratch"))).toEqual([`${process.pid}-x`])
  expect(readdirSync(join(home, "missions")).sort()).toEqual(["new", "used"])
})
