import { describe, expect, test } from "bun:test"
import { Effect, Stream } from "effect"
import { addOnce, calls, hangsOnce, tool, world } from "../test/world.js"
import { verifyChain } from "./capsule.js"
import {
  Capsule,
  CapsuleUnavailable,
  DispatchParked,
  defineDispatch,
  Journal,
  RuntimeBus,
  runDispatch,
  runMission,
  withAttempts,
} from "./index.js"

describe("the verdict", () => {
  test("a check that failed and now passes is done, and the Capsule tells the story", async () => {
    const w = world()
    expect(await w.run()).toMatchObject({
      status: "done",
      evidence: "checked",
      reason: null,
      summary: "Added.",
      criteria: [{ name: "total is 1", kind: "check", before: "fail", after: "pass" }],
      usage: { steps: 2, costUsd: null },
    })
    const events = await w.events()
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "mission.open mission.start criterion.result mission.baseline message.user model.reply tool.call tool.result " +
        "model.reply dispatch.answer criterion.result mission.verdict mission.close",
    )
    await Effect.runPromise(verifyChain(events))
  })

  test("a claim of success counts for nothing", async () => {
    const result = await world(() => ({ text: "All done!" })).run()
    expect(result).toMatchObject({ status: "failed", evidence: "none", reason: { kind: "criteria" } })
  })

  test.each([
    [[], undefined, "unverified", "none"],
    [[{ name: "green", check: () => true }], undefined, "unverified", "preserved"],
    [[{ name: "green", check: async () => true }], "preserved", "done", "preserved"],
    [[{ name: "throws", check: () => JSON.parse("{") }], undefined, "failed", "none"],
    [[{ name: "truthy", check: () => "no" }], "none", "failed", "none"],
  ])("criteria %j requiring %s end %s", async (criteria, require, status, evidence) => {
    expect(await world(addOnce, { criteria, require }).run()).toMatchObject({ status, evidence })
  })

  test("attempts show the agent why, in the same conversation, a bounded number of times", async () => {
    const w = world((turn) => (turn === 1 ? calls("add") : { text: "Done." }))
    expect((await w.run(withAttempts(w.mission, 3))).status).toBe("done")
    expect(w.said("user")[1]).toContain("it is 0")

    const liar = world(() => ({ text: "Done." }))
    expect(await liar.run(withAttempts(liar.mission, 3))).toMatchObject({ status: "failed", usage: { steps: 3 } })
  })

  test("a bug in a step is failed/internal, and close still runs", async () => {
    const w = world()
    const result = await w.run({
      ...w.mission,
      verify: () => Effect.die(new Error("bug")),
      close: ({ status }) => Effect.succeed(status),
    })
    expect(result).toMatchObject({ status: "failed", reason: { kind: "internal", message: "bug" }, closed: "failed" })
  })

  test("work that close cannot hand over is not done", async () => {
    const w = world()
    expect((await w.run({ ...w.mission, close: () => Effect.die("no disk") })).status).toBe("failed")
  })
})

describe("budgets", () => {
  const busy = () => ({ ...calls("add"), usage: { inputTokens: 30, outputTokens: 10, costUsd: 0.25 } })

  test.each([
    [{ steps: 3 }, 3],
    [{ tokens: 100 }, 3],
    [{ costUsd: 1 }, 4],
    [undefined, 200],
  ])("%j stops after %d steps", async (budget, steps) => {
    expect(await world(busy, { budget }).run()).toMatchObject({
      status: "failed",
      reason: { kind: "budget" },
      usage: { steps },
    })
  })

  test("an answer on the last step is still verified", async () => {
    expect((await world(addOnce, { budget: { steps: 2 } }).run()).status).toBe("done")
  })

  test("a cost budget does not run on without a price", async () => {
    expect((await world(addOnce, { budget: { costUsd: 1 } }).run()).reason.message).toContain("price is unknown")
  })

  test("time interrupts a running tool", async () => {
    const w = world(() => calls("hang"), { tools: [tool("hang", () => Effect.never)], budget: { time: "30 millis" } })
    expect((await w.run()).reason.kind).toBe("budget")
  })

  test("a limit that cannot hold is refused", () => {
    expect(() => world(addOnce, { budget: { steps: Number.NaN } })).toThrow("steps")
  })
})

describe("resuming", () => {
  test("after a crash in the second of two writes, the first is kept and neither runs again", async () => {
    const hang = hangsOnce()
    const w = world((turn) => (turn === 0 ? calls("add", "hang") : { text: "ok" }), {
      tools: [tool("hang", hang.step)],
    })
    await w.crashAt(hang.reached)
    expect((await w.read()).status).toBe("interrupted")
    expect(await w.run()).toMatchObject({ status: "done", usage: { steps: 2 } })
    expect([w.total, hang.runs]).toEqual([1, 1])
    expect(w.said("tool")).toEqual(["1", expect.stringContaining("Outcome unknown")])
  })

  test("an unfinished read runs again, and a write that never started runs", async () => {
    const hang = hangsOnce()
    const w = world((turn) => (turn === 0 ? calls("hang", "add") : { text: "ok" }), {
      tools: [tool("hang", hang.step, "readonly")],
    })
    await w.crashAt(hang.reached)
    await w.run()
    expect(w.said("tool")).toEqual(["ok", "1"])
  })

  test("a call that opened a thread is entered again, and the thread shares the budget", async () => {
    const hang = hangsOnce()
    let writes = 0
    const child = defineDispatch({ system: "child", tools: [tool("write", () => ++writes), tool("hang", hang.step)] })
    const script = (turn, { system }) => {
      if (system === "child") return turn === 0 ? calls("write", "hang") : { text: "child's answer" }
      return turn === 0 ? calls("delegate") : { text: "ok" }
    }
    const w = world(script, { tools: [tool("delegate", () => runDispatch(child, "help"))] })
    await w.crashAt(hang.reached)
    expect((await w.run()).usage.steps).toBe(4)
    expect([writes, hang.runs, w.said("tool")]).toEqual([1, 1, ["child's answer"]])
  })

  test.each(["verify", "close"])(
    "after a crash in %s, the baseline stands and the model is not asked again",
    async (step) => {
      const w = world()
      const hang = hangsOnce()
      const mission = { ...w.mission, [step]: (...args) => Effect.andThen(hang.step(), w.mission[step](...args)) }
      await w.crashAt(hang.reached, mission)
      expect((await w.run(mission)).evidence).toBe("checked")
      expect(w.requests).toHaveLength(2)
    },
  )

  test("a finished mission returns its stored result", async () => {
    const w = world()
    const first = await w.run()
    expect(await w.run()).toEqual(first)
    expect(await w.read()).toEqual(first)
    expect(w.total).toBe(1)
  })

  test("criteria are frozen, and a live owner is not displaced", async () => {
    const hang = hangsOnce()
    const w = world(() => calls("hang"), { tools: [tool("hang", hang.step)] })
    await w.crashAt(hang.reached.then(() => expect(w.run()).rejects.toMatchObject({ _tag: "CapsuleOwned" })))
    await expect(w.run({ ...w.mission, criteria: [] })).rejects.toMatchObject({ _tag: "MissionMismatch" })
  })

  test("a parked act waits, and the call runs once it is let through", async () => {
    const w = world()
    const park = () => Effect.fail(new DispatchParked({ kind: "approval", message: "May I?" }))
    const parked = await w.run({ ...w.mission, dispatch: { ...w.mission.dispatch, act: park } })
    expect([parked.status, parked.reason.kind, w.total]).toEqual(["waiting", "approval", 0])
    expect((await w.run()).status).toBe("done")
  })
})

describe("commands", () => {
  test("a steer reaches the next request once, even when it comes with the answer", async () => {
    const w = world(async (turn) => {
      if (turn < 2) await w.send({ type: "steer", text: `steer ${turn}` })
      return addOnce(turn)
    })
    await w.run()
    expect(w.said("user").slice(1)).toEqual(["steer 0", "steer 1"])
    expect(w.requests[1].messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"])
  })

  test("pause parks the mission, and running it again goes on", async () => {
    const w = world(async (turn) => {
      if (turn === 0) await w.send({ type: "pause" })
      return addOnce(turn)
    })
    expect(await w.run()).toMatchObject({ status: "waiting", reason: { kind: "paused" } })
    expect((await w.run()).status).toBe("done")
  })

  test("cancel interrupts a running tool", async () => {
    const hang = hangsOnce()
    const w = world(() => calls("hang"), { tools: [tool("hang", hang.step)] })
    const [result] = await Promise.all([w.run(), hang.reached.then(() => w.send({ type: "cancel" }))])
    expect(result.status).toBe("cancelled")
  })

  test("a watcher gets live text, which is not stored", async () => {
    const w = world()
    const watching = w.runtime.runPromise(RuntimeBus.use((bus) => Stream.runCollect(bus.events("m"))))
    await w.run()
    const seen = await watching
    expect(seen.filter(({ seq }) => seq)).toEqual(await w.events())
    expect(seen.filter(({ seq }) => !seq)).toEqual([
      { type: "model.delta", missionId: "m", thread: "main", text: "Added." },
    ])
  })
})

describe("a spread replaces", () => {
  const withService = (w, key, change, mission = w.mission) =>
    w.runtime.runPromise(
      Effect.updateService(runMission(mission, { id: "m" }), key, (service) => ({ ...service, ...change(service) })),
    )

  test("open", async () => {
    const w = world()
    expect((await w.run({ ...w.mission, open: () => Effect.succeed([true]) })).evidence).toBe("preserved")
  })

  test("brief, verify and close", async () => {
    const w = world()
    const result = await w.run({
      ...w.mission,
      brief: ({ goal }) => Effect.succeed(goal.toUpperCase()),
      verify: (_terms, _opened, answer) =>
        Effect.succeed({ status: "done", evidence: "judged", reason: null, criteria: [], notes: [answer] }),
      close: ({ evidence }) => Effect.succeed({ evidence }),
    })
    expect(result).toMatchObject({ evidence: "judged", notes: ["Added."], closed: { evidence: "judged" } })
    expect(w.said("user")).toEqual(["BRING THE TOTAL TO 1"])
  })

  test("the criteria and the dispatch", async () => {
    const w = world()
    const criteria = [{ name: "never", kind: "check", check: Effect.succeed({ pass: false }) }]
    const result = await w.run({ ...w.mission, criteria, dispatch: defineDispatch({ system: "other" }) })
    expect([result.reason.message, w.requests[0].system]).toEqual(["Still failing: never", "other"])
  })

  test("the Capsule's append: when the intent cannot be stored, the tool does not run", async () => {
    const w = world()
    const full = new CapsuleUnavailable({ message: "disk full" })
    const failing = withService(w, Capsule, (capsule) => ({
      append: (owner, drafts) => (drafts[0]?.type === "tool.call" ? Effect.fail(full) : capsule.append(owner, drafts)),
    }))
    await expect(failing).rejects.toBe(full)
    expect([w.total, (await w.read()).status]).toEqual([0, "interrupted"])
    expect((await w.run()).status).toBe("done")
  })

  test("the Capsule's read: an altered log is not built on", async () => {
    const w = world()
    await w.run()
    const forge = (event) => (event.type === "tool.result" ? { ...event, data: { ...event.data, text: "2" } } : event)
    const altered = withService(w, Capsule, (capsule) => ({
      read: (id) => Effect.map(capsule.read(id), (events) => events.map(forge)),
    }))
    await expect(altered).rejects.toMatchObject({ _tag: "CapsuleCorrupt", message: expect.stringContaining("event 8") })
  })

  test("the Capsule's artifact put and get", async () => {
    const w = world()
    const close = () =>
      Journal.use((journal) => Effect.flatMap(journal.putArtifact(new Uint8Array()), journal.getArtifact))
    const artifacts = () => ({
      putArtifact: () => Effect.succeed("put"),
      getArtifact: (_, id) => Effect.succeed(`${id}, got`),
    })
    expect((await withService(w, Capsule, artifacts, { ...w.mission, close })).closed).toBe("put, got")
  })

  test("the bus's inbox and publish", async () => {
    const published = []
    const result = await withService(world(), RuntimeBus, () => ({
      inbox: (_, after) => Effect.succeed([{ id: 1, command: { type: "cancel" } }].slice(after)),
      publish: ({ type }) => Effect.sync(() => published.push(type)),
    }))
    expect([result.status, published.at(-1)]).toEqual(["cancelled", "mission.close"])
  })
})
