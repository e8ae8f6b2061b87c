import { describe, expect, test } from "bun:test"
import { until } from "../../../test/until.js"
import { call, cli, git, hasSandbox, shell, write } from "../../../test/world.js"
import { sleeper, station } from "./station.js"

const fix = write("a.txt", "fixed\n")

/** A model that holds back its reply of one turn until `release`. */
const held = (turn, script) => {
  const [gate, arrival] = [Promise.withResolvers(), Promise.withResolvers()]
  const play = async (now) => {
    if (now === turn) arrival.resolve()
    if (now >= turn) await gate.promise
    return script[now] ?? { text: "Done." }
  }
  return { play, asked: arrival.promise, release: gate.resolve }
}

describe.each(hasSandbox ? ["required", "off"] : ["off"])("in a command, with the sandbox %s,", (sandbox) => {
  const inCommand = async (...flags) => {
    const { command, isAlive } = sleeper()
    const s = station([fix, shell(`setsid bash -c "${command}" & ${command}`)])
    const owner = s.dispatch("--sandbox", sandbox, ...flags)
    await until(isAlive)
    return Object.assign(s, { owner, isAlive })
  }

  test.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ])("%s exits %d, ends the command, and leaves the mission to be resumed", async (signal, code) => {
    using s = await inCommand()
    s.owner.child.kill(signal)
    expect(await s.owner.ended).toMatchObject({ code, json: { status: "interrupted" } })
    await until(() => !s.isAlive())
    expect(await s.run("resume", s.id())).toMatchObject({ code: 0, json: { status: "done" } })
    expect(JSON.stringify(s.server.requests.at(-1).body)).toContain("Outcome unknown")
  })

  test("kill -9 shows as interrupted at once, and resume first ends what was left running", async () => {
    using s = await inCommand()
    const waiter = s.start("wait", s.id())
    s.owner.child.kill("SIGKILL")
    await s.owner.child.exited
    expect((await s.run("show", s.id())).json.status).toBe("interrupted")
    expect((await waiter.ended).code).toBe(4)
    const resumed = s.start("resume", s.id())
    await until(() => s.server.requests.length > 2)
    expect(s.isAlive()).toBe(false)
    expect((await resumed.ended).code).toBe(0)
  })

  test("cancel from another process ends the command, and commits the work so far", async () => {
    using s = await inCommand()
    const cancelled = await s.run("cancel", s.id())
    expect(cancelled).toMatchObject({ code: 0, json: { status: "cancelled", files: ["a.txt"] } })
    expect(s.isAlive()).toBe(false)
    expect((await s.owner.ended).code).toBe(5)
    expect(git(s.repo, "show", `${cancelled.json.branch}:a.txt`)).toBe("fixed")
  })

  test("the time budget ends the command, and commits the work so far", async () => {
    using s = await inCommand("--timeout", "15s")
    expect(await s.owner.ended).toMatchObject({ code: 1, json: { reason: { kind: "budget" }, files: ["a.txt"] } })
    expect(s.isAlive()).toBe(false)
  })
})

test("of five resumes at once one runs, and none displaces a live owner, even a stopped one", async () => {
  const model = held(1, [shell("echo once >> ledger"), fix])
  using s = station(model.play)
  const first = s.dispatch()
  await model.asked
  first.child.kill("SIGSTOP")
  expect(await s.run("resume", s.id())).toMatchObject({ code: 4, json: { status: "running" } })
  first.child.kill("SIGKILL")
  await first.ended

  const codes = []
  const resumes = [1, 2, 3, 4, 5].map(() => s.run("resume", s.id()).then(({ code }) => codes.push(code)))
  await until(() => codes.length === 4)
  model.release()
  await Promise.all(resumes)
  expect(codes).toEqual([4, 4, 4, 4, 0])
  expect(s.events().filter(({ type }) => type === "mission.start")).toHaveLength(2)
})

test("steer, pause, wait and log --follow work from other processes, and a stalled watcher holds nothing up", async () => {
  const model = held(0, [shell("seq 20000"), fix])
  using s = station(model.play)
  const owner = s.dispatch()
  await model.asked
  const [follower, stalled] = [s.start("log", s.id(), "--follow"), s.start("log", s.id(), "--follow")]
  expect((await s.run("steer", s.id(), "Mind the gap.")).code).toBe(0)
  expect((await s.run("pause", s.id())).code).toBe(0)
  stalled.child.kill("SIGSTOP")
  model.release()

  const paused = { code: 4, json: { status: "waiting", reason: { kind: "paused" } } }
  expect(await s.run("wait", s.id())).toMatchObject(paused)
  expect(await owner.ended).toMatchObject(paused)
  const followed = (await follower.ended).stdout.trim().split("\n").map(JSON.parse)
  expect(followed.map(({ hash }) => hash)).toEqual(s.events().map(({ hash }) => hash))

  expect((await s.run("resume", s.id())).code).toBe(0)
  expect(s.server.requests.map(({ body }) => JSON.stringify(body).split("Mind the gap.").length - 1)).toEqual([0, 1, 1])
  stalled.child.kill("SIGKILL")
})

test("with no terminal a wait exits 4, and the commands that it prints see the mission through", async () => {
  using s = station([call("ask_user", { question: "Which word?" }), write("b.txt", "no"), fix])
  const suggested = ({ stdout }) => [...stdout.matchAll(/theseus (.*?) +#/g)].map(([, command]) => command.split(" "))
  const type = (words) => cli(words, s.env)

  const asked = await type(s.dispatchArgs("--ask-before", "fs.write"))
  expect(asked).toMatchObject({ code: 4, stdout: expect.stringContaining("Which word?") })
  const [answer, resume] = suggested(asked)
  expect(await type(["approve", s.id()])).toMatchObject({ code: 2, stderr: expect.stringContaining("not waiting for") })
  expect(suggested(await type(answer))).toEqual([resume])

  const first = await type(resume)
  expect(first).toMatchObject({ code: 4, stdout: expect.stringContaining("path: b.txt") })
  const [approve, deny] = suggested(first)
  await type(deny)
  expect((await type(resume)).code).toBe(4)
  expect(await type(approve)).toMatchObject({ code: 2, stderr: expect.stringContaining("another decision") })
  expect((await type(["approve", s.id()])).stdout).toContain("path: a.txt")
  expect(await s.run(...resume)).toMatchObject({ code: 0, json: { files: ["a.txt"] } })
})

test("continue reopens a failed mission, and a mission with no key to hand stays as it was", async () => {
  using s = station([{ text: "Done." }, fix])
  expect((await s.dispatch("--attempts", "1").ended).code).toBe(1)
  const keyless = await cli(["continue", s.id(), "Try editing."], { ...s.env, ANTHROPIC_API_KEY: "" })
  expect(keyless).toMatchObject({ code: 2, stderr: expect.stringContaining("ANTHROPIC_API_KEY") })
  expect((await s.run("show", s.id())).json.status).toBe("failed")
  expect(await s.run("continue", s.id(), "Try editing.")).toMatchObject({ code: 0, json: { evidence: "checked" } })
})

test("a quota that resets in an hour parks the mission, and cancelling it then needs no key", async () => {
  const limit = { error: { status: 429, message: "Limit reached", headers: { "retry-after": "3600" } } }
  using s = station([fix, limit])
  const { code, json } = await s.dispatch().ended
  expect([code, json.reason.kind, Math.round((Date.parse(json.resumesAt) - Date.now()) / 3600e3)]).toEqual([
    4,
    "quota",
    1,
  ])
  const cancelled = await cli(["cancel", s.id(), "--json"], { ...s.env, ANTHROPIC_API_KEY: "" })
  expect(cancelled.json).toMatchObject({ status: "cancelled", files: ["a.txt"] })
})
