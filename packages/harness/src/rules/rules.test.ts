import { expect, test } from "bun:test"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../../test/scratch.js"
import { call, git, makeRepo, openMissions, shell } from "../../../../test/world.js"
import { house, isFixed, noTodo, rule, rulesIn, sloppyFix, tidyFix } from "../../test/house.js"
import { runOn } from "../../test/sums.js"

test("breaking a rule fails the mission, even when the agent deletes the rule", async () => {
  const mission = await runOn(house(), [sloppyFix, shell("rm -r .theseus")], isFixed)
  expect(mission.files).toContain(".theseus/rules/no-todo.md")
  expect([mission.ends, mission.reason.message]).toEqual(["failed/criteria", "Still failing: the rule no-todo"])
  expect(rulesIn(mission)).toEqual(["no-todo pass fail"])
})

test("an agent loads a rule, is sent back for breaking it, and the report and the stats say so", async () => {
  const repo = house({ ".theseus/rules/unused.md": rule({ description: "Be kind", paths: "docs" }) })
  await using missions = openMissions([
    call("rules", { path: "src/a.txt", query: null }),
    call("cite_rule", { name: "no-todos", how: "" }),
    call("cite_rule", { name: "no-todo", how: "Left | none" }),
    sloppyFix,
    { text: "Done." },
    tidyFix,
  ])
  const mission = await missions.dispatch({ repo, ...isFixed })
  expect([mission.status, ...rulesIn(mission)]).toEqual(["done", "no-todo pass pass"])
  expect(missions.requests[0].system).toContain("- no-todo (for src/**; checked): Leave no TODO")
  expect(missions.heard("tool")[0]).toContain("File an issue instead.")
  expect(missions.heard("tool")[1]).toContain("The rules are: no-todo, unused.")
  expect(missions.heard("user")[1]).toMatch(/rule no-todo is broken.*src\/a\.txt:1:fixed TODO/s)

  const report = await missions.use((m) => m.report(mission.id))
  expect(report).toContain("Cited (the agent's claim)")
  expect(report).toContain('| no-todo | yes | "Left \\| none" | pass, after failing earlier |')
  expect(report).not.toContain("unused")
  expect(await missions.use((m) => m.rules.stats(repo))).toEqual([
    { name: "no-todo", standing: true, missions: 1, loaded: 1, cited: 1, enforced: 1, broken: 1, leftBroken: 0 },
    { name: "unused", standing: true, missions: 1, loaded: 0, cited: 0, enforced: 0, broken: 0, leftBroken: 0 },
  ])
})

test.each([
  [
    "is malformed",
    { ".theseus/rules/x.md": rule({ description: "X", checks: "true" }) },
    {},
    'x.md: "checks" is not a key',
  ],
  ["is not UTF-8", { ".theseus/rules/x.md": Buffer.from(`\uFEFF${noTodo}`, "utf16le") }, {}, "x.md is not UTF-8"],
  ["is ignored", { ".gitignore": ".theseus" }, {}, "no-todo.md is ignored by git"],
  ["is in a folder", { ".theseus/rules/js/x.md": noTodo }, {}, "js/x.md would not be read"],
  ["has another ending", { ".theseus/rules/x.mdc": noTodo }, {}, "x.mdc would not be read"],
  ["is a link to nothing", {}, { ".theseus/rules/x.md": "gone.md" }, "x.md is a link to no file"],
  [
    "is a link out",
    {},
    { ".theseus/rules/x.md": join(scratch({ x: noTodo }), "x") },
    "x.md leads out of the repository",
  ],
])("a rule that %s refuses the dispatch, and no mission exists", async (_, files, links, cause) => {
  await using missions = openMissions()
  const error = await missions.dispatch({ repo: house(files, links), ...isFixed }).catch((error) => error)
  expect([error.kind, error.message]).toEqual(["config", expect.stringContaining(cause)])
  expect(existsSync(missions.env.THESEUS_HOME)).toBe(false)
})

test("the rules are those that the base would hold", async () => {
  const repo = house(
    {
      "web/a": "",
      "policy/linked.md": noTodo,
      "policy/README.md": "Ours.",
      "policy/run.sh": "",
      "web/.theseus/x": "",
      ".theseus/rules/gone.md": noTodo,
    },
    { "web/.theseus/rules": "../../policy" },
  )
  rmSync(join(repo, ".theseus/rules/gone.md"))
  writeFiles(repo, { ".theseus/rules/new.md": noTodo })
  git(repo, "update-index", "--skip-worktree", ".theseus/rules/no-todo.md")
  rmSync(join(repo, ".theseus/rules/no-todo.md"))
  await using missions = openMissions()
  const names = async (folder) => (await missions.use((m) => m.rules.list(join(repo, folder)))).map(({ name }) => name)
  expect(await names("")).toEqual(["new", "no-todo"])
  expect(await names("web")).toEqual(["new", "no-todo", "web/linked"])
})

test("instructions go into the prompt once, skills are loaded on demand, and a bad skill is a note", async () => {
  const skill = (keys) => `\uFEFF${rule(keys, "Step one.\n")}`.replaceAll("\n", "\r\n")
  const repo = house(
    {
      "AGENTS.md": "\uFEFFUse tabs.\r\nAlways.\r\n",
      "src/CLAUDE.md": "@../docs/style.md\n",
      "docs/style.md": `Short names. ${"é".repeat(100)}`,
      ".agents/skills/release/SKILL.md": skill({ description: "Cut a release", "allowed-tools": ["Bash"] }),
      ".agents/skills/private/SKILL.md": skill({ description: "Deploy", "disable-model-invocation": true }),
      ".theseus/skills/bad/SKILL.md": skill({ name: "bad" }),
      ".claude/settings.json": "{}",
    },
    { "CLAUDE.md": "AGENTS.md", ".claude/skills": "../.agents/skills" },
  )
  const script = [shell("rm -r ../.agents"), call("skill", { name: "release" })]
  const { requests, said } = await runOn(join(repo, "src"), script, { check: "true" })
  const { system, messages } = requests.at(-1)
  expect(system.match(/Use tabs\.\nAlways\.|Short names|- release: Cut a release|Deploy|Step one|\uFEFF/g)).toEqual([
    "Use tabs.\nAlways.",
    "Short names",
    "- release: Cut a release",
  ])
  expect(messages.at(-1).text).toBe("This skill's files are in ../.agents/skills/release.\n\nStep one.")
  expect(said).toContain(".theseus/skills/bad/SKILL.md: description is missing")
})

test("a draft changes nothing until a person accepts it, and then overwrites nothing", async () => {
  const repo = makeRepo({ a: "" })
  await using missions = openMissions()
  const rules = (operation, ...args) => missions.use((m) => m.rules[operation](...args)).catch(({ message }) => message)
  const proposal = { name: "tidy", description: "Be: tidy", paths: ["*.ts"], check: "! grep x a", body: "Why." }
  const propose = (more) => rules("propose", { repo }, { ...proposal, ...more })

  for (const name of ["../x", "/tmp/x", "a/b", ".x", "readme", "", "x\n"])
    expect(await propose({ name })).toContain("lower-case")
  for (const check of ["true\nrm x", "true\u001B[2K", "true\u202E"])
    expect(await propose({ check })).toContain("visible")
  expect(await propose({ paths: ["../x"] })).toContain("paths must stay")
  const staged = [await propose({}), await propose({}), await propose({ check: "false" })]
  expect(staged.map(({ name }) => name)).toEqual(["tidy", "tidy", "tidy-2"])
  expect(git(repo, "status", "--porcelain", "--ignored")).toBe("")

  await Bun.write(`${repo}/.git/info/exclude`, ".theseus\n")
  expect(await rules("accept", repo, "tidy")).toContain("Git ignores .theseus/rules/tidy.md")
  await Bun.write(`${repo}/.git/info/exclude`, "")
  expect(await rules("accept", repo, "../tidy")).toContain("The drafts are: tidy, tidy-2.")

  const outside = scratch({ kept: "mine" })
  symlinkSync(outside, join(repo, ".theseus"))
  expect(await rules("accept", repo, "tidy")).toContain(".theseus leads out of the repository")
  rmSync(join(repo, ".theseus"))
  mkdirSync(join(repo, ".theseus/rules"), { recursive: true })
  symlinkSync(join(outside, "kept"), join(repo, ".theseus/rules/tidy.md"))
  expect(await rules("accept", repo, "tidy")).toContain("tidy.md exists. Pass --force")
  expect(await rules("accept", repo, "tidy", { force: true })).toMatchObject({ file: ".theseus/rules/tidy.md" })
  expect([readdirSync(outside), readFileSync(join(outside, "kept"), "utf8")]).toEqual([["kept"], "mine"])

  const drafts = join(missions.env.THESEUS_HOME, "drafts")
  const folder = join(drafts, readdirSync(drafts)[0])
  writeFiles(folder, { "torn.json": "{", "copy.json": readFileSync(join(folder, "tidy-2.json")) })
  expect(await propose({ name: "torn", check: "true" })).toMatchObject({ name: "torn-2" })
  for (const name of ["tidy-2", "torn-2"]) await rules("reject", repo, name)
  expect(await rules("drafts", repo)).toEqual([])
  expect(await rules("list", repo)).toMatchObject([proposal])
})
