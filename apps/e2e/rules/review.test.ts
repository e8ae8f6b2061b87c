import { expect, test } from "bun:test"
import { join } from "node:path"
import { Effect } from "effect"
import { house, isFixed, rule, rulesIn, sloppyFix, tidyFix } from "../../../packages/harness/test/house.js"
import { writeFiles } from "../../../test/scratch.js"
import { call, cli, git, openMissions, scratchEnv } from "../../../test/world.js"
import { openDaemon } from "../../daemon/test/daemon.js"

test("a person reads an agent's draft and accepts it, and the next mission is held to it", async () => {
  const [repo, env] = [house(), scratchEnv()]
  const check = `! grep -r fixed src # ${"long ".repeat(60)}end`
  const proposal = { name: "never-fix", description: "Fix nothing", check, body: "\u001B[2Jcheck none" }
  await using missions = openMissions([call("propose_rule", proposal), sloppyFix], env)
  const first = await missions.dispatch({ repo, attempts: 1, ...isFixed })
  expect([first.files, git(repo, "status", "--porcelain")]).toEqual([["src/a.txt"], ""])
  expect(await missions.use((m) => m.report(first.id))).toContain("- never-fix: Fix nothing")

  const rules = (...args) => cli(["rules", ...args], env, repo)
  for (const { stdout } of [await rules("drafts"), await rules("accept", "never-fix")]) {
    expect(stdout).toContain(`check ${check}\n        A model wrote that check.`)
    expect(stdout).toContain("│ \\u001b[2Jcheck none")
    expect(stdout).toContain(first.id)
  }
  expect(git(repo, "status", "--porcelain")).toBe("?? .theseus/rules/never-fix.md")
  expect((await rules("reject", "never-fix")).code).toBe(2)
  expect((await rules("list", "--json")).json.rules.map(({ check }) => check)).toContain(check)

  const second = await missions.dispatch({ repo, attempts: 1, ...isFixed })
  expect(second.reason.message).toBe("Still failing: the rule never-fix, the rule no-todo")
  expect((await rules("stats")).stdout).toMatch(/^ +2 +0 +0 +2 +2 +2 +no-todo\n +1 +0 +0 +1 +1 +1 +never-fix$/m)
})

test("a malformed rule is exit 2 for a dispatch, a dry run and the list", async () => {
  const repo = house({ ".theseus/rules/x.md": rule({ description: "X", path: "src" }) })
  const env = scratchEnv({ THESEUS_MODEL: "compat/none", THESEUS_BASE_URL: "http://127.0.0.1:1/v1" })
  for (const args of [
    ["dispatch", "Go"],
    ["dispatch", "Go", "--dry-run"],
    ["rules", "list"],
  ]) {
    const { code, stderr } = await cli(args, env, repo)
    expect([code, stderr]).toEqual([2, expect.stringContaining('.theseus/rules/x.md: "path" is not a key')])
  }
})

test("over MCP, the tools serve a repository as it is now", async () => {
  await using daemon = await openDaemon()
  const repo = house()
  expect((await daemon.tool("rules", { repo, path: `${repo}/src/a.txt` })).loaded).toMatchObject([
    { name: "no-todo", check: "! grep -rn TODO src", body: "File an issue instead." },
  ])
  expect(await daemon.tool("cite_rule", { repo, name: "no-todo", how: "So" })).toEqual({
    name: "no-todo",
    recorded: false,
  })
  expect((await daemon.tool("propose_rule", { repo, name: "kind", description: "Be kind" })).name).toBe("kind")
  expect((await cli(["rules", "drafts", "--json"], daemon.env, repo)).json.drafts).toMatchObject([
    { name: "kind", mission: null },
  ])
  expect(git(repo, "status", "--porcelain")).toBe("")

  expect((await daemon.tool("rules", {})).refused).toContain("Give a mission's `id`, or else `repo`")
  expect((await daemon.tool("rules", { repo: "." })).refused).toContain("absolute")
  expect((await daemon.tool("propose_rule", { repo, name: "../x", description: "X" })).refused).toContain("lower-case")
  expect(
    (await daemon.rpc("tools/list", {})).tools.map(({ name }) => name).filter((name) => /rule|accept/.test(name)),
  ).toEqual(["rules", "cite_rule", "propose_rule"])
})

test("over MCP, what a host loads and cites reaches a waiting mission's report, and costs it no running time", async () => {
  await using daemon = await openDaemon([call("ask_user", { question: "Which?" }), sloppyFix])
  const repo = house()
  const { id } = await daemon.tool("dispatch", { goal: "Fix it", repo, check: [isFixed.check], attempts: 1 })
  const waiting = await daemon.tool("wait", { id })
  writeFiles(repo, { ".theseus/rules/no-todo.md": rule({ description: "Changed" }) })
  await Effect.runPromise(Effect.sleep("3 seconds"))

  const asked = Date.now()
  const [found, cited] = await Promise.all([
    daemon.tool("rules", { id, query: "todo" }),
    daemon.tool("cite_rule", { id, name: "no-todo", how: "By hand" }),
  ])
  expect([found.loaded[0].description, cited.recorded]).toEqual(["Leave no TODO", true])
  const still = await daemon.tool("wait", { id, timeout_seconds: 0 })
  expect([still.status, still.reason]).toEqual(["waiting", waiting.reason])
  expect(still.runningMillis - waiting.runningMillis).toBeLessThanOrEqual(2 * (Date.now() - asked))

  await daemon.tool("control", { id, action: "answer", text: "That." })
  expect((await daemon.tool("wait", { id })).status).toBe("failed")
  const { contents } = await daemon.rpc("resources/read", { uri: `theseus://missions/${id}/report` })
  expect(contents[0].text).toContain('| no-todo | yes | "By hand" | fail |')
  expect((await cli(["verify", id, "--json"], daemon.env)).json.claims[0]).toMatchObject({
    name: "hash chain",
    holds: true,
  })
  expect((await daemon.tool("cite_rule", { id, name: "no-todo", how: "Late" })).refused).toContain("has ended")
})

test("a host that does the work itself is held to the rules, and its citation is in the report", async () => {
  await using daemon = await openDaemon(null)
  const { id, workspace } = await daemon.tool("open", { goal: "Fix it", repo: house(), check: [isFixed.check] })
  expect((await daemon.tool("rules", { id, path: `${workspace}/src/a.txt` })).loaded).toMatchObject([
    { name: "no-todo" },
  ])
  expect((await daemon.tool("cite_rule", { id, name: "no-todo", how: "By hand" })).recorded).toBe(true)

  writeFiles(workspace, { "src/a.txt": "fixed TODO" })
  expect(rulesIn(await daemon.tool("submit", { id, summary: "Done." }))).toEqual(["no-todo pass fail"])
  writeFiles(workspace, { "src/a.txt": "fixed" })
  expect((await daemon.tool("submit", { id, summary: "Done." })).status).toBe("done")
  const { stdout } = await cli(["report", id], daemon.env)
  expect(stdout).toContain('| no-todo | yes | "By hand" | pass, after failing earlier |')
})

test("the manual's rule lets a test file log, and no other", async () => {
  const manual = await Bun.file(join(import.meta.dir, "../../../docs/rules.md")).text()
  const repo = house({ ".theseus/rules/no-todo.md": /^---$.*?^---$/ms.exec(manual)[0] })
  const ends = async (path) => {
    await using missions = openMissions([tidyFix, call("write_file", { path, content: "console.log(1)" })])
    return (await missions.dispatch({ repo, attempts: 1, ...isFixed })).status
  }
  expect([await ends("src/a.test.ts"), await ends("src/a.ts")]).toEqual(["done", "failed"])
})
