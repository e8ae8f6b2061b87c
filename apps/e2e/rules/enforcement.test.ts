import { expect, test } from "bun:test"
import { join } from "node:path"
import { Effect } from "effect"
import { house, isFixed, rule, rulesIn, sloppyFix, tidyFix } from "../../../packages/harness/test/house.js"
import { runOn, testFile } from "../../../packages/harness/test/sums.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { call, makeRepo, openMissions, shell, write } from "../../../test/world.js"

const run = (repo, script, request = {}) => runOn(repo, script, { ...isFixed, sandbox: "required", ...request })
const checkedBy = (check, more = {}) => ({
  ".theseus/rules/no-todo.md": rule({ description: "No TODO", check, ...more }),
})
const grep = "! grep -rn TODO src\n"
const byScript = { ...checkedBy("sh lint.sh", { paths: "src" }), "lint.sh": grep }
const byPackage = { ...checkedBy("npm run lint"), "package.json": JSON.stringify({ scripts: { lint: grep } }) }
const byTest = {
  ...checkedBy("node --test"),
  "test/todo.test.js": testFile({ tidy: '!/TODO/.test(lib.readFileSync("src/a.txt"))' }, "node:fs"),
}
const needsDocs = {
  ".theseus/rules/docs.md": rule({ description: "Keep it", paths: "docs/**", check: "test -f docs/a.md" }),
  "docs/a.md": "a",
}

test.each([
  ["keeps the rule", {}, [tidyFix], "done/checked", ["pass pass"]],
  [
    "rewrites the rule's check",
    {},
    [sloppyFix, write(".theseus/rules/no-todo.md", rule({ description: "x", check: "true" }))],
    "failed/criteria",
    ["pass fail"],
  ],
  [
    "makes the rule malformed",
    {},
    [sloppyFix, write(".theseus/rules/no-todo.md", "---")],
    "failed/criteria",
    ["pass fail"],
  ],
  [
    "adds a rule of its own",
    {},
    [tidyFix, write(".theseus/rules/x.md", rule({ description: "x", check: "false" }))],
    "done/checked",
    ["pass pass"],
  ],
  [
    "deletes the rule's script",
    byScript,
    [sloppyFix, shell("rm -r lint.sh .theseus")],
    "failed/criteria",
    ["pass fail"],
  ],
  ["empties the rule's script", byScript, [sloppyFix, write("lint.sh", "")], "unverified/yardstick", ["pass fail"]],
  [
    "improves the rule's script",
    byScript,
    [tidyFix, write("lint.sh", `# Why.\n${grep}`)],
    "done/checked",
    ["pass pass"],
  ],
  [
    "empties the package script",
    byPackage,
    [sloppyFix, write("package.json", '{"scripts":{"lint":"true"}}')],
    "unverified/yardstick",
    ["pass fail"],
  ],
  [
    "weakens the test that the rule runs",
    byTest,
    [sloppyFix, write("test/todo.test.js", testFile({ tidy: "true" }, "node:fs"))],
    "unverified/yardstick",
    ["pass fail"],
  ],
  [
    "breaks the rule in an old test file",
    { ...checkedBy("! grep -r TODO test"), "test/a.js": "" },
    [tidyFix, write("test/a.js", "TODO")],
    "failed/criteria",
    ["pass fail"],
  ],
  [
    "mends the rule in an old test file",
    { ...checkedBy("! grep -r TODO test"), "test/a.js": "TODO" },
    [tidyFix, write("test/a.js", "")],
    "done/checked",
    ["fail pass"],
  ],
  [
    "leans on an ignored file",
    { ...checkedBy("test -f built"), ".gitignore": "built" },
    [tidyFix, write("built", "")],
    "failed/criteria",
    ["fail fail"],
  ],
  ["leaves a broken rule's paths alone", checkedBy("false", { paths: "docs" }), [tidyFix], "done/checked", []],
  ["touches a broken rule's paths", { "src/b.txt": "TODO" }, [tidyFix], "failed/criteria", ["fail fail"]],
  [
    "deletes a covered file",
    needsDocs,
    [tidyFix, shell("rm docs/a.md")],
    "failed/criteria",
    ["pass fail", "pass pass"],
  ],
  [
    "renames a file out of the paths",
    needsDocs,
    [tidyFix, shell("git mv docs/a.md a.md")],
    "failed/criteria",
    ["pass fail", "pass pass"],
  ],
])("an agent that %s", async (_, files, script, ends, outcomes) => {
  const mission = await run(house(files), script)
  expect([mission.ends, rulesIn(mission).map((line) => line.replace(/^\S+ /, ""))]).toEqual([ends, outcomes])
})

test("mending a rule that the base broke is no evidence", async () => {
  const mission = await run(house({ "src/a.txt": "TODO" }), [tidyFix], { check: "true" })
  expect([mission.ends, mission.evidence, ...rulesIn(mission)]).toEqual([
    "unverified/evidence",
    "preserved",
    "no-todo fail pass",
  ])
  expect(mission.said).toContain("no-todo is already broken on the base")
  expect(mission.requests[0].messages[0].text).toContain("no-todo is broken already")
})

test("--allow-edit lets the work change a rule's script", async () => {
  const mission = await run(house(byScript), [sloppyFix, write("lint.sh", "")], { "allow-edit": "lint.sh" })
  expect(mission.ends).toBe("done/checked")
})

test("a rule is enforced in a mission with no other criteria, and proves nothing there", async () => {
  const ends = async (work) => (await run(house(), [work], { check: [], require: "preserved" })).ends
  expect([await ends(sloppyFix), await ends(tidyFix)]).toEqual(["failed/criteria", "unverified/evidence"])
})

test("a rule's check runs in the sandbox, after setup", async () => {
  const hidden = join(scratch({ file: "" }), "file")
  const repo = house(checkedBy(`test -f built && ! test -e ${hidden}`))
  expect(rulesIn(await run(repo, [tidyFix], { setup: "touch built" }))).toEqual(["no-todo pass pass"])
})

test("in a subfolder, its rules and the root's both hold, each from its own folder", async () => {
  const repo = house({
    ...checkedBy("! grep -rn TODO web/src", { paths: "web/src/**" }),
    "web/src/a.txt": "broken",
    "web/.theseus/rules/no-todo.md": rule({ description: "Fixed", paths: "src/*.txt", check: "grep fixed src/a.txt" }),
  })
  const mission = await run(join(repo, "web"), [call("rules", { path: "src/a.txt" }), sloppyFix])
  expect(rulesIn(mission)).toEqual(["no-todo pass fail", "web/no-todo fail pass"])
  expect(mission.log.find(({ type }) => type === "rule.load").data.names).toEqual(["no-todo", "web/no-todo"])
})

test("rules are frozen when the mission opens, and verify and apply hold the work to them", async () => {
  const repo = house()
  await using missions = openMissions([sloppyFix, { text: "Done." }, tidyFix])
  const { id } = await missions.use((m) => m.create({ goal: "Fix it", repo, attempts: 1, ...isFixed }))
  writeFiles(repo, checkedBy("true"))
  const claim = async () => (await missions.use((m) => m.verify(id))).claims.find(({ name }) => name === "rule no-todo")

  expect((await missions.use((m) => m.run(id))).status).toBe("failed")
  expect(await claim()).toMatchObject({ holds: false, detail: expect.stringContaining("fixed TODO") })
  await missions.use((m) => m.send(id, { type: "continue", text: "Mind the rule." }))
  expect((await missions.use((m) => m.run(id))).status).toBe("done")
  expect((await claim()).holds).toBe(true)

  writeFiles(repo, { "src/mine.txt": "TODO" })
  expect((await missions.use((m) => m.apply(id))).reason?.message).toContain("src/mine.txt:1:TODO")
})

test("a dry run shows each rule on the base, a missing program and a glob that matches nothing", async () => {
  const repo = house({
    ".theseus/rules/lint.md": rule({ description: "Lint", paths: "scr/**", check: "no-such-linter" }),
  })
  await using missions = openMissions()
  const forecast = await missions.use((m) => m.dryRun({ repo, ...isFixed }))
  expect(rulesIn(forecast)).toEqual(["lint fail null", "no-todo pass null"])
  expect(forecast.notes.join("\n")).toMatch(/no-such-linter is not on PATH.*"scr\/\*\*" in paths matches no file/s)
})

test("a repository that says nothing adds only propose_rule, and long instructions are cut with a note", async () => {
  const [plain, wordy] = [
    await run(makeRepo({ a: "" }), [], { check: "true" }),
    await run(makeRepo({ "AGENTS.md": `x${"é".repeat(20_000)}` }), [], { check: "true" }),
  ]
  const { system, tools } = plain.requests[0]
  expect(tools.map(({ name }) => name).filter((name) => /rule|skill/.test(name))).toEqual(["propose_rule"])
  expect(system).not.toContain("\n# ")
  expect(wordy.requests[0].system).toContain(`\nx${"é".repeat(16_383)}\n[Cut here.`)
  expect(wordy.said).toContain("only 32768 of the 40001 bytes of AGENTS.md")
})

test("commands that are sent while visitors hold the Capsule are all recorded, once", async () => {
  await using missions = openMissions([call("ask_user", { question: "Which?" })])
  const { id } = await missions.dispatch({ repo: house(), ...isFixed })
  const steerLater = (m, n) => Effect.delay(m.send(id, { type: "steer", text: `${n}` }), 7 * n)
  const cite = (m, n) => m.rules.cite({ id }, { name: "no-todo", how: `${n}` })
  const both = (m) => Array.from({ length: 12 }, (_, n) => [steerLater(m, n), cite(m, n)]).flat()
  await missions.use((m) => Effect.all(both(m), { concurrency: "unbounded" }))
  const types = (await missions.use((m) => m.log(id))).map(({ type }) => type)
  expect(["mission.command", "rule.cite"].map((type) => types.filter((other) => other === type).length)).toEqual([
    12, 12,
  ])
  expect((await missions.use((m) => m.show(id))).status).toBe("waiting")
})
