import { describe, expect, test } from "bun:test"
import { Clock, Effect, Fiber } from "effect"
import { addOnce, calls, hangsOnce, tool, world } from "../test/world.js"
import {
  Capsule,
  DispatchParked,
  DispatchStopped,
  Journal,
  ModelRejected,
  ModelUnavailable,
  RuntimeBus,
  runDispatch,
  runMission,
  withAttempts,
} from "./index.js"

describe("continue", () => {
  test("reopens with the feedback, the same baseline, and fresh budget and attempts", async () => {
    const w = world((turn) => (turn === 3 ? calls("add") : { text: "Surely done." }), { budget: { steps: 3 } })
    const mission = withAttempts(w.mission, 2)
    expect(await w.run(mission)).toMatchObject({ status: "failed", usage: { steps: 2 } })

    await w.send({ type: "continue", text: "Use the add tool." })
    expect(await w.read()).toMatchObject({
      status: "queued",
      endedAt: null,
      criteria: [{ before: "fail", after: null }],
    })
    expect(await w.run(mission)).toMatchObject({ status: "done", evidence: "checked", usage: { steps: 5 } })
    expect(w.said("user").filter((text) => text === "Use the add tool.")).toHaveLength(1)
    expect((await w.events()).filter(({ type }) => type === "mission.baseline")).toHaveLength(1)
  })

  test("does not carry out what was left of the last reply", async () => {
    const quit = tool("quit", () => Effect.fail(new DispatchStopped({ kind: "blocked", message: "No." })), "readonly")
    const w = world((turn) => (turn === 0 ? calls("quit", "add") : { text: "Fine." }), { tools: [quit] })
    expect((await w.run()).reason.kind).toBe("blocked")
    await w.send({ type: "continue", text: "Think again." })
    expect((await w.run()).reason.kind).toBe("criteria")
    expect(w.said("tool")).toEqual(["This call was not run.", "This call was not run."])
    expect(w.total).toBe(0)
  })

  test("takes back a cancel, and is refused before the end", async () => {
    const hang = hangsOnce()
    const w = world((turn) => Effect.map(hang.step(), () => addOnce(turn)))
    await w.crashAt(hang.reached)
    await expect(w.send({ type: "continue", text: "Go on." })).rejects.toThrow("has not ended")
    await w.send({ type: "cancel" })
    expect(await w.read()).toMatchObject({ status: "cancelled", endedAt: null })
    expect(await w.run()).toMatchObject({ status: "cancelled", endedAt: expect.any(String) })
    await w.send({ type: "continue", text: "Go on." })
    expect((await w.run()).status).toBe("done")
  })
})

describe("a command", () => {
  test("that steers during the checks sends the agent back, at no cost in attempts", async () => {
    const w = world()
    let verdicts = 0
    const verify = (...args) =>
      Effect.tap(w.mission.verify(...args), () =>
        Effect.promise(async () => verdicts++ === 0 && w.send({ type: "steer", text: "Also say why." })),
      )
    expect((await w.run(withAttempts({ ...w.mission, verify }, 1))).status).toBe("done")
    expect(w.said("user").at(-1)).toBe("Also say why.")
    expect(verdicts).toBe(2)
  })

  test("that comes while the owner is letting go is recorded", async () => {
    const w = world()
    const parked = { ...w.mission, open: () => new DispatchParked({ kind: "question", message: "Why?", subject: "s" }) }
    const bus = await w.runtime.runPromise(RuntimeBus)
    const publish = ({ type }) =>
      type === "mission.wait" ? Effect.orDie(bus.send("m", { type: "answer", text: "Because." })) : Effect.void
    await w.runtime.runPromise(Effect.provideService(runMission(parked, { id: "m" }), RuntimeBus, { ...bus, publish }))
    expect(await w.read()).toMatchObject({ status: "waiting", reason: { kind: "paused" }, subject: null })
  })

  test("with blank or huge text, or of no known type, is refused", async () => {
    const w = world()
    await expect(w.send({ type: "steer", text: " \n" })).rejects.toThrow("The text is empty")
    await expect(w.send({ type: "steer", text: "x".repeat(100_001) })).rejects.toThrow("longer than 100000")
    await expect(w.send({ type: "stop" })).rejects.toMatchObject({ _tag: "RuntimeBusRefused" })
  })
})

describe("limits", () => {
  test("a quota that resets later parks the mission until then", async () => {
    let limited = true
    const quota = new ModelUnavailable({ message: "Slow down.", retryAfterMillis: 3600e3 })
    const w = world((turn) => (limited ? Effect.fail(quota) : addOnce(turn)))
    const before = Date.now()
    const { status, reason, resumesAt } = await w.run()
    expect([status, reason.kind]).toEqual(["waiting", "quota"])
    expect(Date.parse(resumesAt)).toBeWithin(before + 3600e3, Date.now() + 3600e3 + 1)
    limited = false
    expect(await w.run()).toMatchObject({ status: "done", resumesAt: null })
  })

  /** Runs on a clock whose date can be moved on, with or without its timers. */
  const onClock = (w, jumped) =>
    w.runtime.runFork(
      Clock.clockWith((clock) =>
        Effect.provideService(runMission(w.mission, { id: "m" }), Clock.Clock, {
          ...Object.fromEntries(["sleep", "currentTimeNanosUnsafe"].map((name) => [name, clock[name].bind(clock)])),
          currentTimeMillisUnsafe: () => Date.now() + jumped.date,
          currentTimeMillis: Effect.sync(() => Date.now() + jumped.date),
          monotonicTimeNanosUnsafe: () => clock.monotonicTimeNanosUnsafe() + BigInt(jumped.timers) * 1_000_000n,
        }),
      ),
    )

  test("a night with the lid closed is noted, and does not count as running time", async () => {
    const hang = hangsOnce()
    const w = world((turn) => Effect.map(hang.step(), () => addOnce(turn)))
    const jumped = { date: 0, timers: 0 }
    const fiber = onClock(w, jumped)
    await hang.reached
    jumped.date = 8 * 3600e3
    while (!(await w.events()).some(({ type }) => type === "mission.sleep")) await Bun.sleep(20)
    await Effect.runPromise(Fiber.interrupt(fiber))
    expect((await w.read()).runningMillis).toBeLessThan(60_000)
    expect((await w.run()).status).toBe("done")
  })

  test.each([
    ["steps", { steps: 3 }, {}],
    ["tokens", { tokens: 30 }, { inputTokens: 10 }],
    ["cost", { costUsd: 3 }, { costUsd: 1 }],
  ])("the budget of %s carries across resumes", async (_, budget, usage) => {
    const pause = tool("pause", () => w.send({ type: "pause" }))
    const w = world(() => ({ ...calls("pause"), usage }), { tools: [pause], budget })
    const statuses = []
    for (let run = 0; run < 4; run++) statuses.push((await w.run()).reason.kind)
    expect(statuses).toEqual(["paused", "paused", "paused", "budget"])
    expect(w.requests).toHaveLength(3)
  })

  test("a call with over 4 MiB of input is not run or stored, and as much output is not shown", async () => {
    const huge = "é".repeat(2 ** 21)
    const script = (turn) =>
      turn === 0 ? { calls: [{ name: "add", input: { huge } }, { name: "loud" }] } : { text: "." }
    const w = world(script, { tools: [tool("loud", () => huge)] })
    await w.run()
    expect(w.total).toBe(0)
    expect(w.said("tool")).toEqual([
      expect.stringMatching(/^Nothing was run.*4 MiB/),
      expect.stringMatching(/^loud ran.*4 MiB/),
    ])
    expect(JSON.stringify(await w.events()).length).toBeLessThan(10_000)
  })

  test("an event over 16 MiB is refused, and the mission ends with its log whole", async () => {
    const w = world()
    const open = () => Journal.use(({ record }) => record("my.blob", "x".repeat(2 ** 24)))
    expect((await w.run({ ...w.mission, open })).reason).toEqual({
      kind: "internal",
      message: "A my.blob event is larger than the limit of 16 MiB.",
    })
  })
})

test("start runs once each time that the mission is taken up, and only under the claim", async () => {
  const hang = hangsOnce(null)
  const owned = []
  const w = world()
  const start = () => Capsule.use((capsule) => Effect.map(capsule.isOwned("m"), (is) => void owned.push(is)))
  const mission = { ...w.mission, start, close: hang.step }
  await w.crashAt(hang.reached, mission)
  await w.run(mission)
  await w.run(mission)
  expect(owned).toEqual([true, true])
})

test("a steer during the last reply that the budget allows leaves the work to be verified", async () => {
  const script = async (turn) => {
    if (turn === 1) await w.send({ type: "steer", text: "One more thing." })
    return addOnce(turn)
  }
  const w = world(script, { budget: { steps: 2 } })
  expect((await w.run()).status).toBe("done")
})

test("a resume whose model cannot be used leaves the mission waiting, and a pause outlasts a quota", async () => {
  let fault = new ModelUnavailable({ message: "Later.", retryAfterMillis: 3600e3 })
  const w = world((turn) => (turn === 1 && fault ? Effect.fail(fault) : addOnce(turn)))
  await w.run()
  await w.send({ type: "pause" })
  expect(await w.read()).toMatchObject({ reason: { kind: "paused" }, resumesAt: null })
  fault = new ModelRejected({ message: "Bad key." })
  expect(await w.run()).toMatchObject({ status: "waiting", reason: { kind: "provider", message: "Bad key." } })
  fault = undefined
  expect((await w.run()).status).toBe("done")
})

test("an outage parks the mission, for twice as long each time until it gets further, and uses up no time", async () => {
  const down = Effect.delay(Effect.fail(new ModelUnavailable({ message: "503" })), 300)
  let answers = 0
  const w = world((turn) => (turn < answers ? addOnce(turn) : down), { budget: { time: 1000 } })
  const wait = async () => {
    const { status, reason, resumesAt } = await w.run()
    expect([status, reason]).toEqual(["waiting", { kind: "provider", message: "503" }])
    return Math.round((Date.parse(resumesAt) - Date.parse((await w.events()).at(-1).at)) / 1000)
  }
  expect([await wait(), await wait(), await wait(), await wait()]).toEqual([5, 10, 20, 40])
  answers = 1
  expect(await wait()).toBe(5)
  answers = 2
  expect((await w.run()).status).toBe("done")
})

test("with no budget left for another attempt, the verdict stands", async () => {
  const w = world(addOnce, { budget: { steps: 2 } })
  const doubt = { status: "unverified", evidence: "none", reason: { kind: "evidence", message: "?" }, criteria: [] }
  const doubting = { ...w.mission, verify: () => Effect.succeed({ ...doubt, feedback: "Add a test." }) }
  expect(await w.run(withAttempts(doubting, 3))).toMatchObject(doubt)
})

test("close runs for a mission whose start failed", async () => {
  const w = world()
  const start = () => new DispatchStopped({ kind: "blocked", message: "No." })
  expect(await w.run({ ...w.mission, start, close: ({ reason }) => Effect.succeed(reason.message) })).toMatchObject({
    status: "failed",
    reason: { kind: "blocked" },
    closed: "No.",
  })
})

test("the bus writes through a spread on the Capsule, and not through another store", async () => {
  const [w, other] = [world(), world()]
  await w.run()
  const capsule = await w.runtime.runPromise(Capsule)
  const seen = []
  const append = (owner, drafts) =>
    capsule.append(
      owner,
      drafts.filter(({ type }) => seen.push(type)),
    )
  const send = (command, through) =>
    w.runtime.runPromise(RuntimeBus.use((bus) => bus.send("m", command)).pipe(Effect.provideService(Capsule, through)))

  await send({ type: "continue", text: "More." }, { ...capsule, append })
  await send({ type: "pause" }, await other.runtime.runPromise(Capsule))

  expect(seen).toEqual(["mission.command"])
  expect((await w.read()).reason.kind).toBe("paused")
})

test("a close that must wait keeps its verdict, and a cancel ends that wait", async () => {
  const close = () => new DispatchParked({ kind: "repository", message: "It is gone." })
  const [back, gone] = [world(), world()]
  for (const w of [back, gone]) expect((await w.run({ ...w.mission, close })).status).toBe("waiting")
  expect((await back.run()).status).toBe("done")
  await gone.send({ type: "cancel" })
  expect(await gone.run({ ...gone.mission, close })).toMatchObject({
    status: "cancelled",
    reason: { message: "It is gone." },
  })
})

describe("a program's slip", () => {
  test.each([
    ["a Promise that was not awaited", () => ({ pass: Promise.resolve(false) })],
    ["an Effect that throws", () => Effect.sync(() => JSON.parse("{"))],
  ])("in a check, %s, is a check that fails", async (_, check) => {
    expect((await world(addOnce, { criteria: [{ name: "slip", check }] }).run()).reason.kind).toBe("criteria")
  })

  test("of an unknown evidence level is refused, and by spread is never met", async () => {
    expect(() => world(addOnce, { require: "check" })).toThrow("must be one of")
    const w = world()
    expect((await w.run({ ...w.mission, require: "check" })).status).toBe("unverified")
  })

  test("of two tasks on one thread is an error, and not the first task's answer", async () => {
    const w = world(() => ({ text: "An answer." }))
    const open = () =>
      Effect.forEach(["One?", "Two?"], (task) => runDispatch(w.mission.dispatch, task, { thread: "aside" }))
    expect((await w.run({ ...w.mission, open })).reason.message).toContain('"aside" has another task')
  })
})

test("a tool's signal aborts with the call, also when it returns an Effect", async () => {
  const started = Promise.withResolvers()
  const hang = tool("hang", (_, { signal }) =>
    Effect.andThen(
      Effect.sync(() => started.resolve(signal)),
      Effect.never,
    ),
  )
  await world(() => calls("hang"), { tools: [hang] }).crashAt(started.promise)
  expect((await started.promise).aborted).toBe(true)
})
