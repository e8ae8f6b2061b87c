import { afterAll, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { bin, cli, git, makeRepo, openMissions, sandbox, scratchEnv, shell } from "../../../../test/world.js"

const env = scratchEnv()
const repo = makeRepo({ "answer.txt": "41\n" })
const missions = openMissions([shell(String.raw`printf '42\r\ncaf\351\n' > answer.txt`)], env)
afterAll(() => missions[Symbol.asyncDispose]())

const done = await missions.dispatch({ repo, goal: "Make it 42", check: "grep -aq 42 answer.txt" })
const failed = await missions.dispatch({ repo, goal: "Make it\npass", check: "false", attempts: 1 })
const events = await missions.use((service) => service.log(done.id))

test("list gives the newest first, as JSON and as one row each", async () => {
  expect((await cli(["list", "--json"], env)).json).toEqual({ missions: [failed, done], next: null })
  expect((await cli(["list", "--json", "--limit", "1"], env)).json).toEqual({ missions: [failed], next: failed.id })
  expect((await cli(["list", "--json", "--before", failed.id], env)).json).toEqual({ missions: [done], next: null })
  expect((await cli(["list"], env)).stdout.split("\n")).toEqual([
    expect.stringMatching(/^ID +STATUS/),
    expect.stringMatching(`^${failed.id} +failed +criteria .* Make it pass$`),
    expect.stringMatching(`^${done.id} +done +checked .* Make it 42$`),
    "",
  ])
})

test("show takes a prefix of the id, and exits 0 whatever the status", async () => {
  const { code, json } = await cli(["show", failed.id.slice(0, 8), "--json"], env)
  expect({ code, json }).toEqual({ code: 0, json: failed })
})

test("an unknown id exits 2 and points to list", async () => {
  const { code, json } = await cli(["diff", "zz", "--json"], env)
  expect(code).toBe(2)
  expect(json).toEqual({ error: { kind: "not-found", message: expect.stringMatching(/"zz".*theseus list/) } })
})

test("log --json prints each event after --after, whole and on its own line", async () => {
  const { stdout } = await cli(["log", done.id, "--after", "2", "--json"], env)
  expect(Bun.JSONL.parse(stdout)).toEqual(events.slice(2))
  expect(stdout.trimEnd().split("\n")).toHaveLength(events.length - 2)
})

test("log numbers its lines, and --follow ends with an ended mission", async () => {
  const { code, stdout } = await cli(["log", done.id, "--follow"], env)
  expect(code).toBe(0)
  expect(stdout.match(/^ *\d+(?= \d\d:\d\d:\d\d )/gm).map(Number)).toEqual(events.map(({ seq }) => seq))
  expect(stdout).toMatch(/agent +shell printf/)
})

test("log --follow ends when its reader has gone, though the mission has not", async () => {
  await using other = openMissions()
  const { id } = await other.use((service) => service.create({ repo, goal: "Wait", sandbox }))
  const child = Bun.spawn(["bash", "-c", `set -o pipefail; "$0" log ${id} --follow | true`, bin], { env: other.env })
  expect(await child.exited).toBe(0)
})

test.if(existsSync("/dev/full"))("a patch that does not fit on the disk is an error", async () => {
  const child = Bun.spawn(["bash", "-c", `"$0" diff ${done.id} >/dev/full`, bin], { env, stderr: "pipe" })
  expect(await child.stderr.text()).toContain("the disk is full")
  expect(await child.exited).toBe(1)
})

test("diff --json holds the patch and both commits", async () => {
  const { id, base, commit } = done
  const { json } = await cli(["diff", id, "--json"], env)
  expect(json).toEqual({ id, base, commit, diff: expect.stringContaining("\n-41\n+42\r\n") })
})

test("a piped diff is byte for byte what git apply needs", async () => {
  const clone = makeRepo({ "answer.txt": "41\n" })
  await Bun.spawn([bin, "diff", done.id], { env, stdout: Bun.file(join(clone, "change.patch")) }).exited
  git(clone, "apply", "change.patch")
  expect(readFileSync(join(clone, "answer.txt"), "latin1")).toBe("42\r\ncafé\n")
})
