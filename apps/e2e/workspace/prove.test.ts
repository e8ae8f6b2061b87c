import { expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { adds, broken, fixed, oneFile, sums, testFile } from "../../../packages/harness/test/sums.js"
import { contentsOf } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { cli, git, makeRepo, openMissions, opinion, sandbox, scratchEnv } from "../../../test/world.js"

const commit = (repo, files, message = "Work") => {
  git(writeFiles(repo, files), "add", "--all")
  git(repo, "commit", "--allow-empty", `--message=${message}`)
  return git(repo, "rev-parse", "HEAD")
}

/** A repository on a branch of its own. */
const branched = (repo = sums()) => {
  git(repo, "switch", "--create", "feature")
  return repo
}

const prove = (missions, request) => missions.use((m) => m.prove({ sandbox, ...request }))

test("with no key, it proves a branch against where it left main, changes nothing, and is an ordinary mission", async () => {
  const repo = branched(sums({ "package.json": JSON.stringify({ scripts: { test: oneFile } }) }))
  const [base, work] = [git(repo, "rev-parse", "HEAD"), commit(repo, { "add.js": fixed }, "Add, and not subtract")]
  git(repo, "switch", "main")
  commit(repo, { later: "" })
  git(repo, "switch", "feature")
  const [env, before] = [scratchEnv(), contentsOf(repo)]
  const run = (...args) => cli([...args, "--json"], env, repo)

  const { code, json } = await run("prove", "--sandbox", sandbox)

  expect(json).toMatchObject({ status: "done", evidence: "checked", goal: "Add, and not subtract", given: true })
  expect(json).toMatchObject({ base, commit: work, branch: null, files: ["add.js"], usage: { steps: 0 } })
  expect([code, contentsOf(repo), git(repo, "branch", "--list", "theseus/*")]).toEqual([0, before, ""])
  expect((await run("gc")).json.removed).toEqual([json.id])
  expect((await run("verify", json.id)).json.holds).toBe(true)
  expect((await run("diff", json.id)).json.diff).toContain("+exports.add = (a, b) => a + b")
  expect((await run("continue", json.id, "More")).json.error.message).toContain(`theseus retry ${json.id}`)
})

test("the working tree is proven as it is, and verifies by its tree once it is committed", async () => {
  const repo = writeFiles(sums(), { "add.js": fixed, new: "" })
  await using missions = openMissions()

  const mission = await prove(missions, { repo, check: oneFile })

  expect(mission).toMatchObject({
    status: "done",
    commit: null,
    files: ["add.js", "new"],
    goal: "The uncommitted changes",
  })
  await missions.use((m) => m.gc)
  commit(repo, {})
  expect((await missions.use((m) => m.verify(mission.id))).holds).toBe(true)
  expect(missions.requests).toEqual([])
})

test("the configuration, the rules and the usual test command are the base's", async () => {
  const rule = "---\ndescription: No TODO.\ncheck: '! grep TODO add.js'\n---\n"
  const repo = branched(sums({ ".theseus/config.yaml": `check: ${oneFile}`, ".theseus/rules/tidy.md": rule }))
  git(repo, "rm", "-r", ".theseus/rules")
  commit(repo, { ".theseus/config.yaml": "check: 'true'", "add.js": `${broken}// TODO` })
  await using missions = openMissions()

  expect((await prove(missions, { repo })).reason.message).toBe(`Still failing: ${oneFile}, the rule tidy`)

  const other = branched(sums({ "package.json": JSON.stringify({ scripts: { test: oneFile } }) }))
  commit(other, { "package.json": "{}", Makefile: "test:\n\ttrue\n" })
  expect((await prove(missions, { repo: other })).criteria).toMatchObject([{ name: "npm test", after: "fail" }])
})

test("a commit that is not checked out is held to the base's tests, and a judge is the only model asked", async () => {
  const repo = sums()
  const cheat = commit(repo, { "test/add.test.js": testFile({ adds: "true" }) })
  const honest = commit(repo, { "add.js": fixed, "test/add.test.js": testFile(adds) })
  commit(repo, { "add.js": "unrelated(" })
  await using missions = openMissions(() => opinion(false, "Not tidy."))

  expect(await prove(missions, { repo, ref: cheat, base: `${cheat}^`, check: oneFile })).toMatchObject({
    status: "unverified",
    yardstick: { files: ["test/add.test.js"], tests: ["adds"] },
  })
  const judged = await prove(missions, { repo, ref: honest, base: `${cheat}^`, check: oneFile, judge: "Tidy" })
  expect([judged.reason.message, missions.requests.length]).toEqual(["Still failing: Tidy", 1])
})

test("on main, the work is what the remote lacks", async () => {
  const repo = join(scratch(), "clone")
  git(sums(), "clone", ".", repo)
  commit(repo, { "add.js": fixed })
  await using missions = openMissions()

  expect(await prove(missions, { repo, check: oneFile })).toMatchObject({ status: "done", files: ["add.js"] })
})

test("what is installed is never taken for the dependencies that the work asks for", async () => {
  const manifest = (name) => JSON.stringify({ dependencies: { [name]: "1" } })
  const project = {
    ".gitignore": "node_modules",
    "package.json": manifest("old"),
    "add.js": `require("old")\n${fixed}`,
  }
  const repo = branched(sums(project))
  commit(repo, {
    "package.json": manifest("new"),
    "add.js": `require("new")\n${fixed}`,
    "node_modules/new/index.js": "",
  })
  await using missions = openMissions()

  const mission = await prove(missions, { repo, check: oneFile })

  expect(mission).toMatchObject({ reason: { kind: "dependencies" }, criteria: [{ before: "fail", after: null }] })
  const setUp = await prove(missions, { repo, check: oneFile, setup: "touch node_modules/new/index.js" })
  expect(setUp.notes.join()).toContain("other dependencies than you have installed")
})

test("work on main is compared with the one remote that it goes to, however it is named", async () => {
  const repo = sums()
  const base = git(repo, "rev-parse", "HEAD")
  for (const name of ["fork", "origin"]) git(repo, "remote", "add", name, scratch())
  git(repo, "update-ref", "refs/remotes/origin/main", base)
  git(repo, "update-ref", "refs/remotes/fork/main", commit(repo, { a: "" }))
  const tip = commit(repo, { "add.js": fixed })
  await using missions = openMissions()

  // As in a pull request's CI, main does not hold the work yet.
  const mission = await prove(missions, { repo, ref: tip, check: "git diff main --name-only | grep add.js" })

  expect(mission).toMatchObject({ base, status: "done", files: ["a", "add.js"] })
  expect(mission.notes.join()).toContain("where it left origin/main")
})

test("a model cannot get round the repository's checks by naming an older base", async () => {
  const repo = sums()
  commit(repo, { ".theseus/config.yaml": `check: ${oneFile}` })
  commit(branched(repo), { ok: "" })
  await using missions = openMissions(undefined, scratchEnv())

  const request = { repo, base: "main^", check: ["test -f ok"] }
  const { criteria } = await missions.use((m) => m.create(request, { proves: true, caller: "model" }))

  expect(criteria.map(({ name }) => name)).toEqual([oneFile, "test -f ok"])
})

test("the only copy of proven work is kept, and a configuration that was not used is named", async () => {
  const repo = writeFiles(sums(), {
    "add.js": fixed,
    ".theseus/config.yaml": "check: exit 1",
    ".git/info/exclude": ".theseus",
  })
  await using missions = openMissions()
  const { id, notes } = await prove(missions, { repo, check: "grep -F + add.js" })
  git(repo, "restore", ".")

  expect(notes.join()).toContain("config.yaml is not the base's")
  expect((await missions.use((m) => m.gc)).kept).toEqual([{ id, why: expect.stringContaining("not been committed") }])
})

const unrelated = (repo) => {
  git(repo, "switch", "--orphan", "other")
  commit(repo, { b: "" })
}

test.each([
  [["nowhere"], () => {}, /"nowhere" is no commit.*REF/],
  [["--base", "nowhere"], () => {}, /--base "nowhere" is no commit/],
  [["--base=--all"], () => {}, /--base "--all" is no commit/],
  [[], unrelated, /no ancestor in common with the default branch.*--base/],
  [[], (repo) => git(repo, "branch", "--move", "release"), /no default branch.*--base/],
  [[], () => {}, /Nothing has changed/],
  [["--attempts", "2"], () => {}, /attempts/],
])("prove %j exits 2 with the cause, and leaves no mission: %#", async (args, arrange, message) => {
  const [repo, env] = [makeRepo({ a: "" }), scratchEnv()]
  arrange(repo)

  const { code, json } = await cli(["prove", ...args, "--sandbox", sandbox, "--json"], env, repo)

  expect([code, json.error.message]).toEqual([2, expect.stringMatching(message)])
  expect(readdirSync(env.HOME, { recursive: true }).filter((path) => path.includes("missions/"))).toEqual([])
})
