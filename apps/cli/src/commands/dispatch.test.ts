import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { serveModel } from "../../../../packages/models/test/serve-model.js"
import { scratch } from "../../../../test/scratch.js"
import { bin, cli, git, makeRepo, sandbox, scratchEnv, shell, write } from "../../../../test/world.js"

const check = "grep -q 42 answer.txt"
const fix = write("answer.txt", "42\n")

/** A repository whose check fails, and a model service that plays `script`. */
const world = (script, service = "anthropic") => {
  const server = serveModel(service, (turn) => script[turn] ?? { text: "Done." })
  const env = scratchEnv({ ...server.env, THESEUS_MODEL: server.ref })
  const repo = makeRepo({ "answer.txt": "41\n" })
  const dispatch = (...args) => cli(["dispatch", "--sandbox", sandbox, ...args], env, repo)
  return { server, env, repo, dispatch, [Symbol.dispose]: server.stop }
}

test("with --json, stdout is the mission and stderr is its progress in plain lines", async () => {
  using here = world([fix, { text: "It is 42." }])
  const { code, json, stderr } = await here.dispatch("Make it 42", "--check", check, "--check", "true", "--json")

  expect(code).toBe(0)
  expect(json).toMatchObject({
    goal: "Make it 42",
    status: "done",
    evidence: "checked",
    reason: null,
    summary: "It is 42.",
    criteria: [
      { name: check, kind: "check", before: "fail", after: "pass" },
      { name: "true", kind: "check", before: "pass", after: "pass" },
    ],
    repo: here.repo,
    base: git(here.repo, "rev-parse", "HEAD"),
    commit: git(here.repo, "rev-parse", `theseus/${json.id}`),
    branch: `theseus/${json.id}`,
    files: ["answer.txt"],
    usage: { steps: 2, inputTokens: 200, outputTokens: 20, cachedTokens: 0 },
  })
  expect(json.usage.costUsd).toBeGreaterThan(0)
  expect(git(here.repo, "show", `${json.branch}:answer.txt`)).toBe("42")

  expect(stderr).toStartWith(`Model ${here.server.ref},`)
  expect(stderr).toMatch(/^ {2}before +fail grep.*^ {2}agent +write_file answer.txt$.*^ {2}after +pass grep/ms)
  expect(stderr).not.toMatch(/[^\P{Cc}\n]/u)
})

test("a failed mission from a file exits 1, and says why and what to type next", async () => {
  using here = world([write("answer.txt", "43\n")], "openai")
  const mission = `\uFEFF---\r\ncheck: cat answer.txt; ${check}\r\nattempts: 5\r\n---\r\nMake it 42\r\n`
  const { code, stdout } = await here.dispatch("--file", join(scratch({ "m.md": mission }), "m.md"), "--attempts", "1")

  expect(code).toBe(1)
  expect(here.server.requests).toHaveLength(2)
  expect(stdout).toStartWith("failed (criteria)  Make it 42\n")
  expect(stdout).toMatch(/✗ cat answer.txt.*fail → fail.*^ +43$.*next +theseus log [0-9a-f]{12}/ms)
})

test("a reader that has gone does not stop the mission, and work with no proof exits 3", async () => {
  using here = world([fix], "compat")
  const pipeline = `set -o pipefail; "$0" dispatch "Make it 42" --sandbox ${sandbox} 2>&1 | head -c 1`
  const child = Bun.spawn(["bash", "-c", pipeline, bin], { env: here.env, cwd: here.repo })

  expect(await child.exited).toBe(3)
  expect(git(here.repo, "show", `${git(here.repo, "branch", "--list", "theseus/*").trim()}:answer.txt`)).toBe("42")
})

test("escape sequences from the goal, the model, a command or a file never reach the terminal", async () => {
  const sequences = ["\x1b]0;title\x07", "\x1b[2J", "\x9b5m", "\u202e"]
  const hostile = `<${sequences.join("")}>`
  const calls = [
    write(`${hostile}.txt`, hostile),
    shell(`cat *.txt; exit 1 # ${hostile}`),
    { calls: [{ name: hostile }] },
  ]
  using here = world([{ text: hostile, calls: calls.flatMap(({ calls }) => calls) }, { text: hostile }], "compat")

  const chunks = []
  const script = `"$0" dispatch "$1" --check "cat *.txt; false # $1" --attempts 1 --sandbox ${sandbox}
    id=$(git branch --list 'theseus/*' | cut -d/ -f2)
    "$0" list; "$0" log $id; "$0" diff $id`
  const child = Bun.spawn(["bash", "-c", `${script}; echo THE END`, bin, hostile], {
    env: { ...here.env, TERM: "xterm" },
    cwd: here.repo,
    terminal: { cols: 200, rows: 50, data: (_, chunk) => chunks.push(Buffer.from(chunk)) },
  })
  const screen = () => Buffer.concat(chunks).toString()
  await child.exited
  while (!screen().includes("THE END")) await Bun.sleep(10)
  child.terminal.close()

  const shown = "<\\u001b]0;title\\u0007\\u001b[2J\\u009b5m\\u202e>"
  for (const place of [`(criteria)  ${shown}`, `"${shown}"`, `write_file ${shown}`, "\\u202e>41", `+${shown}`])
    expect(Bun.stripANSI(screen())).toContain(place)
  // What is left once Theseus's own colours and erasing are taken out.
  const rest = screen()
    .replaceAll("\x1b", "␛")
    .replace(/␛\[(\d+m|2K)/g, "")
  expect(rest).not.toMatch(/␛|\u202e|[^\P{Cc}\t\r\n]/u)
})

test("a flag's bad value exits 2 with a JSON error, before any model call and with nothing created", async () => {
  using here = world([])
  const { code, json } = await here.dispatch("Make it 42", "--timeout", "30", "--json")

  expect(code).toBe(2)
  expect(json).toEqual({ error: { kind: "usage", message: expect.stringContaining("--timeout must be a time") } })
  expect(here.server.requests).toEqual([])
  expect(existsSync(here.env.THESEUS_HOME)).toBe(false)
})
