import { expect, test } from "bun:test"
import { existsSync, readFileSync, renameSync } from "node:fs"
import { join } from "node:path"
import { Effect, Logger } from "effect"
import { writeFiles } from "../../../../test/scratch.js"
import { call, git, makeRepo, openMissions, scratchEnv, shell, write } from "../../../../test/world.js"

const request = () => ({ repo: makeRepo({ "a.txt": "broken\n" }), check: "grep -q fixed a.txt" })
const fix = write("a.txt", "fixed\n")
const sender = (missions, id) => (command) => missions.use((service) => service.send(id, command))
const runner = (missions, id) => () => missions.use((service) => service.run(id))

test("a question and an approval each park the mission, and on-finish hears of every wait and of the end", async () => {
  const env = scratchEnv()
  writeFiles(env.THESEUS_HOME, { "config.yaml": "on-finish: cat >> heard.jsonl\nask-before: shell.exec\n" })
  const script = [call("ask_user", { question: "Which word?" }), shell("echo fixed > a.txt")]
  await using missions = openMissions(script, env)
  const { id } = await missions.dispatch(request())
  const [send, run] = [sender(missions, id), runner(missions, id)]

  await send({ type: "answer", text: "fixed" })
  await run()
  await send({ type: "approve" })
  const done = await run()
  await run()

  expect(missions.heard("tool")[0]).toBe("fixed")
  const heard = readFileSync(join(env.HOME, "heard.jsonl"), "utf8").trim().split("\n").map(JSON.parse)
  expect(heard.map(({ status, reason }) => [status, reason])).toEqual([
    ["waiting", { kind: "question", message: "Which word?" }],
    ["waiting", { kind: "approval", message: "shell:\n  command: echo fixed > a.txt" }],
    ["done", null],
  ])
  expect(heard.at(-1)).toEqual(done)
})

test("an on-finish command that fails, unread input and all, is a warning", async () => {
  const env = scratchEnv()
  writeFiles(env.THESEUS_HOME, { "config.yaml": "on-finish: exit 7" })
  await using missions = openMissions([call("give_up", { reason: "No." })], env)
  const warnings = []
  const logger = Logger.layer([Logger.make(({ message }) => warnings.push(...message))])
  const asked = { ...request(), goal: "x".repeat(100_000), sandbox: "off" }
  const mission = await missions.use((service) => Effect.provide(service.dispatch(asked), logger))
  expect(mission.reason.kind).toBe("blocked")
  expect(warnings).toEqual(["The on-finish command failed: it exited with 7"])
})

test("only the user's own configuration may set on-finish", async () => {
  await using missions = openMissions()
  const repo = makeRepo({ ".theseus/config.yaml": "on-finish: touch owned", "mission.yaml": "on-finish: touch owned" })
  await expect(missions.dispatch({ repo })).rejects.toThrow('"on-finish" may not be set here')
  await expect(missions.dispatch({ ...request(), file: join(repo, "mission.yaml") })).rejects.toThrow("may not be set")
  await expect(missions.dispatch({ ...request(), "on-finish": "true" })).rejects.toThrow("may not be set")
  expect(existsSync(join(missions.env.HOME, "owned"))).toBe(false)
})

test("a capability that no tool has is refused, since it would guard nothing", async () => {
  await using missions = openMissions()
  await expect(missions.dispatch({ ...request(), "ask-before": "shell" })).rejects.toThrow("fs.write, shell.exec")
})

test("a spent budget commits the work so far, and continue moves the branch on to a commit that verifies", async () => {
  await using missions = openMissions([write("notes.txt", "so far\n"), fix])
  const asked = { ...request(), "max-steps": 2 }
  const stopped = await missions.dispatch(asked)
  expect(stopped).toMatchObject({ status: "failed", reason: { kind: "budget" }, files: ["a.txt", "notes.txt"] })

  await sender(missions, stopped.id)({ type: "continue", text: "Wrap up." })
  const done = await runner(missions, stopped.id)()
  expect(done).toMatchObject({ status: "done", base: stopped.base, branch: stopped.branch, usage: { steps: 3 } })
  expect(git(asked.repo, "rev-parse", done.branch)).toBe(done.commit)
  expect((await missions.use((service) => service.verify(done.id))).holds).toBe(true)
})

test("cancelling a mission with no owner commits its work, and needs no model", async () => {
  const env = scratchEnv()
  await using first = openMissions([fix, call("ask_user", { question: "More?" })], env)
  const { id } = await first.dispatch(request())
  await using second = openMissions([], env)
  expect(await sender(second, id)({ type: "cancel" })).toMatchObject({ status: "cancelled", files: ["a.txt"] })
  expect(second.requests).toEqual([])
})

test("the worker is stopped when it repeats itself", async () => {
  await using missions = openMissions(() => call("read_file", { path: "a.txt" }))
  expect(await missions.dispatch(request())).toMatchObject({ reason: { kind: "blocked" }, usage: { steps: 6 } })
})

test("a continue that undoes the change says where the earlier work is", async () => {
  await using missions = openMissions([fix, { text: "Done." }, write("a.txt", "broken\n")])
  const { id, branch } = await missions.dispatch({ ...request(), attempts: 1 })
  await sender(missions, id)({ type: "continue", text: "Undo it." })
  const { commit, notes } = await runner(missions, id)()
  expect([commit, notes]).toEqual([null, expect.arrayContaining([expect.stringContaining(`${branch} still holds`)])])
})

test("a repository that is away at the end makes the mission wait, with its verdict", async () => {
  const asked = { ...request(), sandbox: "off" }
  await using missions = openMissions([shell(`echo fixed > a.txt; mv ${asked.repo}/.git{,-away}`)])
  const { id, status, reason } = await missions.dispatch({ ...asked, check: "true", require: "preserved" })
  expect([status, reason.kind]).toEqual(["waiting", "repository"])
  renameSync(join(asked.repo, ".git-away"), join(asked.repo, ".git"))
  expect(await runner(missions, id)()).toMatchObject({ status: "done", files: ["a.txt"] })
})

test("an edit to an assume-unchanged file is in the base, and new files that the base ignores are named", async () => {
  const repo = makeRepo({ "a.txt": "old\n", ".gitignore": "*.log\n" })
  git(repo, "update-index", "--assume-unchanged", "a.txt")
  writeFiles(repo, { "a.txt": "edited\n" })
  await using missions = openMissions([shell("echo '!new.log' >> .gitignore; touch new.log")])
  const { base, notes } = await missions.dispatch({ repo, check: "test -f new.log", attempts: 2 })
  const note = "Left out of the commit, since the base ignores them: new.log."
  expect([git(repo, "show", `${base}:a.txt`), git(repo, "ls-files", "-v", "a.txt")]).toEqual(["edited", "h a.txt"])
  expect(notes).toContain(note)
  expect(missions.heard("user").at(-1)).toEndWith(note)
})

test("a goal that is only the name of a mission file is refused", async () => {
  await using missions = openMissions()
  const repo = makeRepo({ "mission.md": "Fix it" })
  await expect(missions.dispatch({ repo, goal: join(repo, "mission.md") })).rejects.toThrow("pass --file")
})

test("null for an optional field of a tool is that field left out", async () => {
  await using missions = openMissions([call("read_file", { path: "a.txt", offset: null, limit: null })])
  await missions.dispatch({ ...request(), attempts: 1 })
  expect(missions.heard("tool")).toEqual([expect.stringContaining("broken")])
})
