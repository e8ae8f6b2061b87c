import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { Capsule, ModelUnavailable } from "theseus-missions"
import { sqlite } from "theseus-missions/store"
import { writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { call, openMissions, scratchEnv } from "../../../test/world.js"
import { fix, openDaemon, task } from "../../daemon/test/daemon.js"
import { goalIn } from "../workspace/campaigns.js"

const question = call("ask_user", { question: "Which?" })
const quit = call("give_up", { reason: "No." })
const rosterOf = ({ home }) => JSON.parse(readFileSync(join(home, "queue.json"), "utf8"))

test("missions take the slots in order, a full backlog is refused, and a cancelled one never runs", async () => {
  const [gate, asked] = [Promise.withResolvers(), []]
  const script = async (_, request) => {
    asked.push(goalIn(request))
    return gate.promise
  }
  await using daemon = await openDaemon(script, { config: "parallel: 1\nbacklog: 2" })
  const submit = (goal) => daemon.api("", task({ goal }))
  const [first, second, third] = [await submit("first"), await submit("second"), await submit("third")]
  expect(await submit("fourth")).toMatchObject({ http: 429, error: { kind: "busy" } })
  await until(() => asked.length > 0)
  expect((await daemon.api("")).missions.map(({ status }) => status)).toEqual(["queued", "queued", "running"])
  expect((await daemon.api("?status=queued&limit=1")).next).toBe(third.id)
  expect((await daemon.api(`/${first.id}/wait?timeout_seconds=1`)).status).toBe("running")

  await daemon.api(`/${second.id}/commands`, { type: "cancel" })
  gate.resolve(quit)
  expect((await daemon.api(`/${third.id}/wait`)).status).toBe("failed")
  expect(asked).toEqual(["first", "third"])
  await until(() => rosterOf(daemon).length === 0)
})

test("a waiting mission holds no slot, and an answer or an approval from any process wakes it", async () => {
  const script = (turn, request) => (goalIn(request) === "other" ? quit : ([question, fix][turn] ?? { text: "Done." }))
  await using daemon = await openDaemon(script, { config: "parallel: 1" })
  const { id } = await daemon.api("", task({ "ask-before": ["fs.write"] }))
  const other = await daemon.api("", task({ goal: "other" }))
  expect((await daemon.api(`/${other.id}/wait`)).status).toBe("failed")

  await daemon.api(`/${id}/commands`, { type: "answer", text: "That." })
  expect((await daemon.api(`/${id}/wait`)).reason.kind).toBe("approval")
  await using elsewhere = openMissions([], daemon.env)
  await elsewhere.use((missions) => missions.send(id, { type: "approve" }))
  expect((await daemon.api(`/${id}/wait`)).status).toBe("done")
})

test("a quota's reset wakes a mission, and not before", async () => {
  const env = scratchEnv()
  await using cli = openMissions([], env)
  const { id } = await cli.use((missions) => missions.create(task({ sandbox: "off" })))
  const until = new Date(Date.now() + 2000).toISOString()
  const parked = { thread: "main", type: "mission.wait", data: { kind: "quota", message: "Later.", until } }
  await Capsule.use((capsule) => Effect.flatMap(capsule.claim(id), (owner) => capsule.append(owner, [parked]))).pipe(
    Effect.scoped,
    Effect.provide(sqlite({ path: join(env.THESEUS_HOME, "theseus.db") })),
    Effect.runPromise,
  )
  writeFiles(env.THESEUS_HOME, { "queue.json": JSON.stringify([{ id, crashes: 0 }]) })

  await using daemon = await openDaemon([quit], { env })
  while ((await daemon.api(`/${id}/wait`)).status === "waiting") await Bun.sleep(100)
  expect((await daemon.api(`/${id}/log?after=2`)).events[0].at >= until).toBe(true)
})

test("a paused mission stays paused through its answer, until it is resumed", async () => {
  await using daemon = await openDaemon([question, quit])
  const { id } = await daemon.api("", task())
  await daemon.api(`/${id}/wait`)
  for (const command of [{ type: "pause" }, { type: "answer", text: "That." }])
    await daemon.api(`/${id}/commands`, command)
  expect(await daemon.api(`/${id}/wait`)).toMatchObject({ reason: { kind: "paused" }, usage: { steps: 1 } })
  await daemon.api(`/${id}/commands`, { type: "resume" })
  expect((await daemon.api(`/${id}/wait`)).reason.kind).toBe("blocked")
})

test("a stop leaves a mission for the next daemon, which does not touch one of the CLI's", async () => {
  const [env, asked] = [scratchEnv(), Promise.withResolvers()]
  await using cli = openMissions([], env)
  const foreign = await cli.use((missions) => missions.create(task({ sandbox: "off" })))
  await using first = await openDaemon(() => Effect.andThen(Effect.sync(asked.resolve), Effect.never), { env })
  const { id } = await first.api("", task())
  await asked.promise
  await first.stop()
  expect((await cli.use((missions) => missions.show(id))).status).toBe("interrupted")
  expect(rosterOf(first)).toEqual([{ id, crashes: 0 }])

  await using second = await openDaemon([quit], { env })
  expect((await second.api(`/${id}/wait`)).reason.kind).toBe("blocked")
  expect(await cli.use((missions) => missions.log(foreign.id))).toHaveLength(1)
})

test("a mission that was in two crashes runs alone, and after three it waits for a person", async () => {
  const env = scratchEnv()
  await using cli = openMissions([], env)
  const create = async (goal) => (await cli.use((missions) => missions.create(task({ goal, sandbox: "off" })))).id
  const [culprit, suspect, bystander] = [await create("culprit"), await create("suspect"), await create("bystander")]
  const roster = [culprit, suspect, bystander, "never-created"].map((id, n) => ({ id, crashes: [3, 2, 0, 0][n] }))
  writeFiles(env.THESEUS_HOME, { "queue.json": JSON.stringify(roster) })

  await using daemon = await openDaemon([quit], { env })
  expect((await daemon.api(`/${culprit}/wait`)).reason).toMatchObject({
    kind: "system",
    message: expect.stringContaining("died 3 times"),
  })
  const { endedAt } = await daemon.api(`/${suspect}/wait`)
  await daemon.api(`/${bystander}/wait`)
  const started = (await daemon.api(`/${bystander}/log`)).events.find(({ type }) => type === "mission.start")
  expect(started.at >= endedAt).toBe(true)
})

test("an outage parks each queued mission, and the daemon takes them up again by itself", async () => {
  let isDown = true
  const script = (turn) =>
    isDown ? Effect.fail(new ModelUnavailable({ message: "503" })) : ([fix][turn] ?? { text: "Done." })
  await using daemon = await openDaemon(script, { config: "parallel: 1" })
  const ids = [(await daemon.api("", task())).id, (await daemon.api("", task())).id]
  for (const id of ids) while ((await daemon.api(`/${id}`)).reason?.kind !== "provider") await Bun.sleep(50)

  isDown = false

  for (const id of ids) expect((await daemon.api(`/${id}/wait`)).status).toBe("done")
})

test("a mission whose log was altered is let go, and holds no slot", async () => {
  const env = scratchEnv()
  await using cli = openMissions([], env)
  const { id } = await cli.use((missions) => missions.create(task({ sandbox: "off" })))
  using database = new Database(join(env.THESEUS_HOME, "theseus.db"))
  database.run("UPDATE events SET data = replace(data, 'Fix it', 'Break it')")
  writeFiles(env.THESEUS_HOME, { "queue.json": JSON.stringify([{ id, crashes: 0 }]) })
  await using daemon = await openDaemon([], { env })
  await until(() => rosterOf(daemon).length === 0)
  expect(readFileSync(join(daemon.home, "daemon.log"), "utf8")).toContain("was altered")
})

test("calls with one idempotency key make one mission, even at once", async () => {
  await using daemon = await openDaemon([quit])
  const [request, key] = [task(), { "idempotency-key": "once" }]
  const [a, b] = await Promise.all([daemon.api("", request, key), daemon.api("", request, key)])
  expect([b.id, (await daemon.api("", { ...request, repo: `${request.repo}/` }, key)).id]).toEqual([a.id, a.id])
  expect((await daemon.api(`?repo=${request.repo}/`)).missions).toHaveLength(1)
  expect(await daemon.api("", { ...request, check: ["true"] }, key)).toMatchObject({ http: 409 })
  expect((await daemon.api("")).missions).toHaveLength(1)
  expect(await daemon.api("", { ...request, goal: "Another" }, key)).toMatchObject({ http: 409 })
})

test("a daemon with no key parks its missions, and the next one takes them up", async () => {
  const env = scratchEnv()
  await using cli = openMissions([], env)
  const { id } = await cli.use((missions) => missions.create(task({ sandbox: "off" })))
  writeFiles(env.THESEUS_HOME, { "queue.json": JSON.stringify([{ id, crashes: 0 }]) })
  await using keyless = await openDaemon(null, { env })
  expect(await keyless.api(`/${id}/wait`)).toMatchObject({ status: "waiting", reason: { kind: "provider" } })
  await keyless.stop()
  await using next = await openDaemon([quit], { env })
  expect((await next.api(`/${id}/wait`)).reason.kind).toBe("blocked")
})

test("a campaign finishes on a daemon that has one slot", async () => {
  let [active, most] = [0, 0]
  const script = async (turn, request) => {
    most = Math.max(most, ++active)
    await Bun.sleep(20)
    active--
    return turn === 0 ? call("write_file", { path: goalIn(request), content: "" }) : { text: "Done." }
  }
  await using daemon = await openDaemon(script, { config: "parallel: 1" })
  const missions = ["a", "b"].map((name) => ({ name, goal: name, check: [`test -f ${name}`] }))
  const { id } = await daemon.api("", task({ missions, parallel: 2 }))
  expect([(await daemon.api(`/${id}/wait`)).files, most]).toEqual([["a", "b"], 1])
})
