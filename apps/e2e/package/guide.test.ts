import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { writeFiles } from "../../../test/scratch.js"
import { bin, call, git, makeRepo, opinion, write } from "../../../test/world.js"
import { freePort } from "../port.js"
import { checkout, run, userWithout } from "./machine.js"

/** A module with one function, and its test. */
const feature = (name) => ({
  [`${name}.js`]: "module.exports = () => 1\n",
  [`${name}.test.js`]: `require("node:test")("${name}", () => require("node:assert").equal(require("./${name}.js")(), 1))\n`,
})

/** Every agent of the guide, told apart by its tools. */
const script = (turn, { tools, messages }) => {
  const has = (tool) => tools.some(({ name }) => name === tool)
  if (has("echo")) return call("echo", { word: "ready" })
  if (has("counter_test")) return opinion(true)
  const plan = { missions: [{ name: "greek", goal: "Add greek()", check: ["test -f greek.js"], after: [] }] }
  if (!has("shell")) return [call("glob", { pattern: "*" }), { text: JSON.stringify(plan) }][turn]
  const brief = JSON.stringify(messages[0])
  const name = brief.includes("ß") ? "sharp" : /# Goal\\n.*?(accents|shorten|unique)/.exec(brief)[1]
  const calls = Object.entries(feature(name)).flatMap((file) => write(...file).calls)
  return turn === 0 ? { calls } : { text: "Done." }
}

test("the guide's commands work as written, page after page", async () => {
  using model = serveModel("anthropic", script)
  const {
    THESEUS_HOME: _,
    THESEUS_CHALLENGE: __,
    ...user
  } = userWithout("claude", "codex", "theseus", "systemctl", "launchctl")
  writeFiles(user.HOME, { ".gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n" })
  const [env, repo] = [
    { ...user, ...model.env, THESEUS_PORT: `${freePort()}`, BIN: bin },
    makeRepo({ "package.json": '{ "scripts": { "test": "node --test" } }', ...feature("slug") }),
  ]
  const shell = async (line) => (await run(["bash", "-ec", `theseus() { "$BIN" "$@"; }\n${line}`], repo, env)).stdout
  const lastId = async () =>
    JSON.parse(await shell("theseus list --json")).missions.find(({ campaign }) => !campaign).id
  const follow = async (page) => {
    const text = readFileSync(join(checkout, "docs/guide", page), "utf8")
    const blocks = [...text.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, block]) => block)
    const said = []
    for (const line of blocks.flatMap((block) => (block.includes("<<") ? block : block.trim().split("\n"))))
      said.push(await shell(/\bID\b/.test(line) ? line.replace(/\bID\b/, await lastId()) : line))
    return said.join("\n")
  }

  try {
    git(repo, "switch", "-c", "mine")
    writeFiles(repo, feature("mine"))
    expect(await follow("prove.md")).toMatch(/done \(evidence: tested\).*\*\*Verdict: done/s)
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "Mine")
    await follow("mission.md")
    expect(git(repo, "show", "--name-only", "--format=")).toMatch(/accents\.js.*sharp\.js/s)
    await follow("backlog.md")
    expect(git(repo, "ls-tree", "--name-only", "HEAD")).toMatch(/shorten\.js.*unique\.js/s)
    expect(await follow("claude-code.md")).toContain("as the daemon sees it. It answers.")
  } finally {
    await shell("theseus daemon stop")
  }
})
