import { expect, test } from "bun:test"
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratch, writeFiles } from "../../test/scratch.js"
import { cli, scratchEnv } from "../../test/world.js"
import { packagePlugins, publishedPin } from "./package-plugins.js"
import { faultsOf } from "./validate-release.js"

const root = join(import.meta.dir, "../..")
const filesIn = (folder, pattern = "**") => [...new Bun.Glob(pattern).scanSync({ cwd: folder, dot: true })].sort()
const read = (...path) => readFileSync(join(...path), "utf8")

const grants = {
  dispatch: "mcp__theseus__dispatch, mcp__theseus__wait",
  doctor: "Bash(theseus doctor:*)",
  solve: "mcp__theseus__open, mcp__theseus__submit, mcp__theseus__wait, mcp__theseus__rules, mcp__theseus__cite_rule",
  review: "mcp__theseus__list, mcp__theseus__wait, mcp__theseus__diff",
  setup: "Bash(theseus setup --dry-run:*), Bash(theseus doctor:*)",
  status: "mcp__theseus__list, mcp__theseus__wait, mcp__theseus__log",
  uninstall: "Bash(theseus uninstall --dry-run:*)",
  upgrade: "Bash(theseus compat:*), Bash(theseus doctor:*)",
}

test("the plugin is skills and one hook, declares no server, and grants nothing that changes the user's files", () => {
  const plugin = join(root, "apps/plugin")
  const manifests = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"]
  const skills = Object.keys(grants)
    .sort()
    .map((name) => `skills/${name}/SKILL.md`)
  expect(filesIn(plugin)).toEqual([
    ...manifests,
    "compatibility.yaml",
    "hooks/hooks.json",
    "hooks/session-start.sh",
    ...skills,
  ])
  for (const path of manifests) expect(read(plugin, path)).not.toMatch(/mcp|hooks|commands/i)
  expect(Object.keys(JSON.parse(read(plugin, "hooks/hooks.json")).hooks)).toEqual(["SessionStart"])
  for (const [name, granted] of Object.entries(grants)) {
    const skill = read(plugin, "skills", name, "SKILL.md")
    expect(Bun.YAML.parse(skill.split("---")[1])).toEqual({
      name,
      description: expect.any(String),
      "allowed-tools": granted,
    })
    // Claude Code would run this form as the skill loads.
    expect(skill).not.toContain("!`")
  }
})

test("every command that a skill or a message names exists, with its flags", async () => {
  const sources = ["{apps,packages}/*/src/**/*.ts", "apps/plugin/**/*.{md,sh}"]
    .flatMap((pattern) => filesIn(root, pattern))
    .filter((path) => !path.includes(".test."))
  const named = sources.flatMap((path) => [
    ...read(root, path).matchAll(/`(?:theseus|\$\{program\}) ([a-z]+)(?![a-z:])([^`\n]*)/g),
  ])
  const env = scratchEnv()
  const help = async (...command) => (await cli([...command, "--help"], env)).stdout
  const commands = await help()
  expect(named.length).toBeGreaterThan(40)
  expect(named.filter(([, command]) => !commands.includes(`\n  ${command}  `)).map(([text]) => text)).toEqual([])

  // Each word must be in the help of what comes before it: a subcommand in its command's, a flag in the subcommand's.
  const details = named.flatMap(([, command, rest]) => {
    const subcommand = (["daemon", "token", "mcp"].includes(command) && rest.match(/^ [a-z]+/)?.[0]) || ""
    const flags = (rest.match(/ --[a-z-]+/g) ?? []).map((flag) => [command + subcommand, flag])
    return subcommand ? [[command, subcommand], ...flags] : flags
  })
  for (const [command, words] of Map.groupBy(details, ([command]) => command)) {
    const text = await help(...command.split(" "))
    expect(words.filter(([, word]) => !text.includes(` ${word} `))).toEqual([])
  }
})

const built = scratch()
const buildFaults = packagePlugins(built)

test("a release runs npx only to set up, pinned to its own version, and needs no theseus on PATH", () => {
  expect(buildFaults).toEqual([])
  for (const host of ["claude-code", "codex"]) {
    const skills = filesIn(join(built, host), "**/SKILL.md").map((path) => read(built, host, path))
    expect(
      skills.filter((skill) => skill.includes(`npx -y --package ${publishedPin} theseus setup --yes`)),
    ).toHaveLength(1)
    expect(skills.filter((skill) => /[`(]theseus \w/.test(skill))).toEqual([])
  }
})

const edit = (path, from, to) => (plugin) => writeFileSync(join(plugin, path), read(plugin, path).replace(from, to))
const setup = "skills/setup/SKILL.md"

test.each([
  ["latest", edit(setup, publishedPin, "theseus-missions@latest"), "not the pin"],
  ["a range", edit(setup, "missions@", "missions@^"), "not the pin"],
  ["no version", edit(setup, publishedPin, "theseus-missions"), "not the pin"],
  ["npx elsewhere", edit("skills/doctor/SKILL.md", "Run `", `Run \`npx -y ${publishedPin} `), "only the setup skill"],
  ["a path out", edit("hooks/hooks.json", "/hooks/", "/../cli/"), "out of the plugin"],
  ["a link", (plugin) => symlinkSync(scratch(), join(plugin, "source")), "out of the plugin"],
  ["node_modules", (plugin) => writeFiles(plugin, { "node_modules/a.js": "" }), "must not be shipped"],
  ["another version", edit(".claude-plugin/plugin.json", /"version": "/, '"version": "1'), "is not version"],
  ["an incompatible runtime", edit("compatibility.yaml", ">=", "<"), "leaves out"],
])("the validator rejects %s", (_, spoil, fault) => {
  const plugin = scratch()
  cpSync(join(built, "claude-code/theseus"), plugin, { recursive: true })
  spoil(plugin)
  expect(faultsOf(plugin, publishedPin)).toEqual([expect.stringContaining(fault)])
})

test("a pin that is not exact is refused when packaging", () => {
  for (const pin of ["theseus-missions@latest", `./${publishedPin.replace("@", "-")}.tgz`])
    expect(packagePlugins(scratch(), pin)[0]).toContain("is not exactly version")
})
