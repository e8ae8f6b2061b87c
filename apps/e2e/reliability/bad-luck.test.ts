import { expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { endedMission } from "../../../packages/harness/test/ended-mission.js"
import { startOwner } from "../../../packages/harness/test/owner.js"
import { filesIn, preserved, runOn } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { git, makeRepo, openMissions, sandbox, scratchEnv, shell } from "../../../test/world.js"

/** A model that runs `command`, and then does `meanwhile` as it answers. */
const working = (command, meanwhile) => (turn) => {
  if (turn === 0) return shell(command)
  if (turn === 1) meanwhile()
  return { text: "Done." }
}

const commit = (repo, text) => git(writeFiles(repo, { a: text }), "commit", "--all", `--message=${text}`)

test.each([
  ["cloned again", "rm -rf $1; git clone -q --depth 1 $0 $1"],
  [
    "fetched and pruned",
    "cd $1; git fetch -q --depth 1; git reset -q --hard @{u}; git reflog expire --expire=now --all; git gc -q --prune=now",
  ],
])("a shallow clone that is %s in mid-mission stays sound", async (_, command) => {
  const [origin, repo] = [makeRepo({ a: "0" }), join(scratch(), "clone")]
  commit(origin, "1")
  git(origin, "clone", "--depth=1", `file://${origin}`, repo)
  const moveOn = () => {
    for (const text of ["2", "3"]) commit(origin, text)
    execFileSync("bash", ["-ec", command, `file://${origin}`, repo], { env: scratchEnv() })
  }
  await using missions = openMissions(working("touch b", moveOn))

  const mission = await missions.dispatch({ repo, ...preserved })

  expect(git(repo, "log", "--format=%s", mission.branch)).toBe("Fix it\n1")
  for (const sound of [["fsck"], ["gc"], ["log", "--all"]]) git(repo, ...sound)
  expect(await missions.use((m) => m.apply(mission.id))).toMatchObject({ applied: true, files: ["b"] })
})

test.each(["--filter=blob:none", "--depth=1"])(
  "a blobless clone that is cloned again with %s gets the work, and can apply it",
  async (how) => {
    const [origin, repo] = [makeRepo({ a: "0" }), join(scratch(), "clone")]
    for (const text of ["1", "2"]) commit(origin, text)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "clone", "--filter=blob:none", `file://${origin}`, repo)
    const cloneAgain = () => {
      commit(origin, "3")
      rmSync(repo, { recursive: true })
      git(origin, "clone", how, `file://${origin}`, repo)
    }
    await using missions = openMissions(working("touch b", cloneAgain))

    const { id, status } = await missions.dispatch({ repo, ...preserved })

    expect([status, (await missions.use((m) => m.apply(id))).files]).toEqual(["done", ["b"]])
    git(repo, "fsck")
  },
)

test("work is never delivered to a repository that only surrounds the folder", async () => {
  const outer = makeRepo({})
  const repo = makeRepo({}, writeFiles(join(outer, "inner"), { a: "0" }))
  await using missions = openMissions(working("touch b", () => rmSync(join(repo, ".git"), { recursive: true })))

  expect(await missions.dispatch({ repo, ...preserved })).toMatchObject({ reason: { kind: "repository" } })
  expect(git(outer, "branch", "--list", "theseus/*")).toBe("")
})

test.each(["", "/node_modules"])(
  "while the repository%s is away, the mission waits and spends no attempt",
  async (part) => {
    const repo = writeFiles(makeRepo({ ".gitignore": "node_modules\n" }), { "node_modules/dep": "" })
    const away = join(scratch(), "away")
    await using missions = openMissions(working("touch b", () => renameSync(repo + part, away)))

    const waiting = await missions.dispatch({ repo, check: ["cat b node_modules/dep"] })
    expect(waiting).toMatchObject({ status: "waiting", reason: { kind: "repository" }, resumesAt: expect.any(String) })

    renameSync(away, repo + part)
    expect(await missions.use((m) => m.run(waiting.id))).toMatchObject({ status: "done", usage: { steps: 2 } })
  },
)

test.each(["gc", "discard"])("a continue that races %s runs, or is refused", async (name) => {
  for (const delay of [0, 10, 25]) {
    await using mission = await endedMission("touch b")
    const removing = mission[name]().catch(() => {})
    await Bun.sleep(delay)
    const refusal = await mission
      .use((m) => m.send(mission.id, { type: "continue", text: "More" }))
      .then(() => {}, String)
    await removing

    if (refusal) expect(refusal).toContain("removed its clone")
    else {
      expect(await mission.use((m) => m.run(mission.id))).toMatchObject({ status: "done", files: ["b"] })
      expect(mission.heard("user")).toContain("More")
    }
  }
})

test("files that a commit cannot hold cost none of the work, and the agent is told once", async () => {
  const repo = makeRepo({ fifo: "0", grown: "0", "locked/a": "0" })
  const command = `echo 1 | tee kept locked/a locked/new; chmod 000 kept locked; rm fifo; mkfifo fifo; truncate -s 200M grown big`
  await using missions = openMissions([shell(command)])

  const mission = await missions.dispatch({ repo, ...preserved })

  expect(mission).toMatchObject({ status: "done", files: ["kept", "locked/a", "locked/new"], usage: { steps: 3 } })
  for (const told of ["fifo is not a regular file", "big is over the limit of 50 MiB", "grown is over"])
    for (const text of [missions.heard("user").at(-1), mission.notes.join()]) expect(text).toContain(told)
  expect(missions.heard("user").at(-1)).toContain("kept could not be read")
})

test("time for which Theseus is stopped counts against neither the mission nor a check", async () => {
  const [flag, env] = [join(scratch({ flag: "" }), "flag"), scratchEnv()]
  await using missions = openMissions([], env)
  const check = `test -e b && echo started > ${flag} && until grep -q go ${flag}; do sleep 0.1; done`
  const request = { goal: "Go", repo: makeRepo({}), check, sandbox: "off", timeout: "6s", "check-timeout": "3s" }
  const { id } = await missions.use((m) => m.create({ ...request, attempts: 1 }))
  const owner = startOwner(id, [shell("touch b")], env)
  await until(() => readFileSync(flag, "utf8") !== "")

  owner.kill("SIGSTOP")
  await Bun.sleep(6500)
  owner.kill("SIGCONT")
  await Bun.sleep(100)
  writeFileSync(flag, "go")
  await owner.exited

  expect(await missions.use((m) => m.show(id))).toMatchObject({ status: "done" })
})

test("names that are not UTF-8 work for an ignore file, for what setup writes, and in apply", async () => {
  const repo = scratch()
  const latin = (path) => Buffer.from(`${repo}/${path}`, "latin1")
  mkdirSync(latin("caf\xe9"))
  writeFileSync(latin("caf\xe9/.gitignore"), "*.log\n")
  await using mission = await endedMission("cd caf*; rm .gitignore; touch a.log; echo 1 > $'\\xe9t\\xe9'", {
    repo: makeRepo({}, repo),
    setup: "touch $'g\\xe9n'",
  })

  expect(mission.reason).toBeNull()
  expect(git(repo, "ls-tree", "-r", "--name-only", mission.commit)).toBe('"caf\\351/\\351t\\351"')
  expect(await mission.apply()).toMatchObject({ applied: true })
  expect(readFileSync(latin("caf\xe9/\xe9t\xe9"), "utf8")).toBe("1\n")
})

test.each(["blob:none", "tree:0"])(
  "in a clone with --filter=%s, git names the cause of a history that it lacks",
  async (filter) => {
    const [origin, repo] = [makeRepo({ a: "0" }), join(scratch(), "clone")]
    commit(origin, "1")
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "clone", `--filter=${filter}`, `file://${origin}`, repo)

    const mission = await runOn(repo, "touch b; git blame a", { sandbox })

    expect(mission.output).toContain("The repository is a partial clone")
    expect(filesIn(repo, mission.commit)).toEqual(["a", "b"])
  },
)
