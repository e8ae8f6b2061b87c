import { expect, test } from "bun:test"
import { Arbitrary, Effect, Fiber, Layer, Schema } from "effect"
import {
  askPerson,
  Capsule,
  DispatchStopped,
  defineDispatch,
  defineMission,
  defineRuntimeBus,
  defineTool,
  inMemory,
  queueMission,
  RuntimeBus,
  readMission,
  runMission,
  withApproval,
  withAttempts,
  withContextLimit,
  withRepeatLimit,
} from "theseus-missions"
import { scriptedModel } from "theseus-missions/testing"
import { verifyChain } from "../packages/core/src/capsule.js"
import { anthropicRequest } from "../packages/models/src/anthropic.js"
import { compatRequest } from "../packages/models/src/compat.js"
import { openaiRequest } from "../packages/models/src/openai.js"
import { validateRequest } from "../packages/models/test/serve-model.js"

/** A value that is listed twice comes up twice as often. */
const oneOf = (...values) =>
  Arbitrary.map(Arbitrary.schema(Schema.Literals([...values.keys()])), (index) => values[index])

const holds = async (arbitrary, runs, property) => {
  const checked = (value) => Effect.as(Effect.catchDefect(property(value), Effect.fail), true)
  const result = await Effect.runPromise(Arbitrary.checkEffect(arbitrary, checked, { runs, size: 30, seed: "theseus" }))
  expect(Arbitrary.formatCheckFailure(result)).toBeUndefined()
}

const tool = (name, meta, execute) => defineTool({ name, description: name, input: Schema.Struct({}), meta, execute })
const readonly = { mutation: "readonly" }

const missionWith = (write, check = () => false) => {
  const tools = [
    tool("write", { capabilities: ["fs.write"] }, write),
    tool("read", readonly, () => "x".repeat(900)),
    tool("mute", readonly, () => ""),
    tool("ask", readonly, () => askPerson("Which?")),
    tool("quit", readonly, () => Effect.fail(new DispatchStopped({ kind: "blocked", message: "No." }))),
  ]
  const trimmed = withContextLimit(defineDispatch({ system: "Work.", tools }), { tokens: 1000 })
  const dispatch = withRepeatLimit(withApproval(trimmed, ["fs.write"]))
  return withAttempts(defineMission({ goal: "Work", criteria: [{ name: "it works", check }], dispatch }), 2)
}

const send = (type) => RuntimeBus.use((bus) => Effect.isSuccess(bus.send("m", { type, text: `${type}!` })))
const events = Capsule.use((capsule) => capsule.read("m"))

/** The store as it was when these were its only events. */
const storeHolding = (prefix) => {
  const inbox = prefix.filter(({ type }) => type === "mission.command").map(({ data }) => data)
  const restored = Effect.gen(function* () {
    const capsule = yield* Capsule
    yield* Effect.scoped(Effect.flatMap(capsule.claim("m"), (owner) => capsule.append(owner, prefix)))
    return yield* defineRuntimeBus({
      enqueue: (_, command) => Effect.sync(() => inbox.push({ id: inbox.length + 1, command })),
      inbox: (_, after) => Effect.sync(() => inbox.slice(after)),
    })
  })
  return Layer.provideMerge(Layer.effect(RuntimeBus, restored), inMemory)
}

const reply = Arbitrary.all({
  text: oneOf("", " ", "Done.", "half an emoji \ud83d"),
  stop: oneOf("end", "cut"),
  steer: Arbitrary.schema(Schema.Boolean),
  calls: Arbitrary.array(
    Arbitrary.all({
      id: oneOf("", "call_0", "a b/c"),
      name: oneOf("write", "read", "mute", "ask", "quit", "no such tool", "read"),
      malformed: oneOf(undefined, undefined, undefined, '{"path":"a'),
    }),
    { maxLength: 3 },
  ),
})

test("any prefix of a Capsule folds to a history that each provider accepts", async () => {
  const encoders = { anthropic: anthropicRequest, openai: openaiRequest, compat: compatRequest }
  const seen = { prefixes: 0, unknown: 0, trimmed: 0 }

  await holds(Arbitrary.array(reply, { minLength: 3, maxLength: 7 }), 10, (replies) =>
    Effect.gen(function* () {
      const mission = missionWith(() => "written")
      const refusals = []
      // Goes on by whatever it takes, until the model has been asked `requests` times.
      const play = Effect.fnUntraced(function* (requests, script) {
        let asked = 0
        const model = scriptedModel((turn, request) => {
          asked++
          for (const [service, encode] of Object.entries(encoders))
            refusals.push(validateRequest(service, JSON.parse(JSON.stringify(encode(request, { model: "m" })))))
          const texts = request.messages.map(({ text }) => text).join()
          if (texts.includes("Outcome unknown")) seen.unknown++
          if (texts.includes("left out")) seen.trimmed++
          return script(turn)
        })
        while (asked < requests) {
          yield* Effect.provide(runMission(mission, { id: "m" }), model)
          yield* Effect.forEach(["approve", "answer", "continue"], send)
        }
      })
      const script = (turn) => {
        const { steer, ...next } = replies[turn] ?? { text: "Done." }
        return Effect.as(steer ? send("steer") : Effect.void, next)
      }
      const whole = yield* Effect.provide(Effect.andThen(play(replies.length, script), events), inMemory)

      for (let length = 0; length <= whole.length; length++, seen.prefixes++) {
        const resumed = play(1, () => ({ text: "Done." }))
        yield* Effect.provide(resumed, storeHolding(whole.slice(0, length)))
      }
      expect(refusals.filter(Boolean)).toEqual([])
    }),
  )
  expect(Math.min(seen.prefixes / 100, seen.unknown, seen.trimmed)).toBeGreaterThan(3)
})

const commands = ["steer", "pause", "resume", "cancel", "approve", "deny", "answer", "continue"]
const ended = ["done", "failed", "cancelled"]

/** Where each status may lead, by a command or by a run. */
const legal = {
  queued: ["waiting", "cancelled", "running"],
  running: ["waiting", "interrupted", ...ended],
  waiting: ["queued", "interrupted", "cancelled", "running"],
  interrupted: ["waiting", "cancelled", "running"],
  done: ["queued"],
  failed: ["queued"],
  cancelled: ["queued"],
}

test("no order of commands, runs and crashes reaches an illegal status", async () => {
  // `during` is sent while the mission runs: when its model is next asked.
  const action = Arbitrary.all({
    what: oneOf(...commands, "run", "crash", ...Array(3).fill("decide and run")),
    during: oneOf(...commands, ...Array(6).fill("nothing")),
  })
  const reached = new Set()

  const story = Arbitrary.all({
    opening: oneOf(0, 1, 2),
    actions: Arbitrary.array(action, { minLength: 5, maxLength: 25 }),
  })

  await holds(story, 150, ({ opening, actions }) =>
    Effect.gen(function* () {
      let writes = 0
      const mission = missionWith(
        () => ++writes,
        () => writes > 0,
      )
      yield* queueMission(mission, "m")
      let before = yield* readMission("m")
      const accepted = []

      const look = Effect.fnUntraced(function* (cause) {
        const now = yield* readMission("m")
        if (now.status !== before.status) expect(legal[before.status]).toContain(now.status)
        if (before.endedAt !== null && cause !== "continue") expect(now).toEqual(before)
        expect(now.reason !== null).toBe(["waiting", "failed", "cancelled"].includes(now.status))
        if (now.status === "done") expect(writes).toBeGreaterThan(0)
        reached.add(now.status === "waiting" ? now.reason.kind : now.status)
        before = now
      })
      const command = Effect.fnUntraced(function* (type) {
        if (yield* send(type)) accepted.push(type)
        yield* look(type)
      })

      for (const { what, during } of actions) {
        if (commands.includes(what)) {
          yield* command(what)
          continue
        }
        if (what !== "run" && what !== "crash") yield* Effect.forEach(["approve", "answer"], command)
        const stopped = accepted.findLast((type) => type === "cancel" || type === "continue") === "cancel"
        const runStart = accepted.length
        const model = scriptedModel((turn, { messages }) =>
          Effect.withFiber((fiber) =>
            Effect.gen(function* () {
              expect(stopped).toBe(false)
              // No request follows a pause, and each one holds every steer so far, once.
              expect(accepted.slice(runStart).findLast((type) => type === "pause" || type === "resume")).not.toBe(
                "pause",
              )
              const steers = accepted.filter((type) => type === "steer")
              expect(messages.filter(({ text }) => text === "steer!")).toHaveLength(steers.length)
              if (during !== "nothing") yield* command(during)
              yield* look("run")
              if (what === "crash")
                return yield* Effect.andThen(
                  Effect.sync(() => fiber.interruptUnsafe()),
                  Effect.never,
                )
              return turn % 4 === opening ? { calls: [{ name: "ask" }, { name: "write" }] } : { text: "Done." }
            }),
          ),
        )
        const start = () => (stopped ? Effect.void : look("run"))
        yield* Fiber.await(
          yield* Effect.forkChild(Effect.provide(runMission({ ...mission, start }, { id: "m" }), model)),
        )
        yield* look("run")
        expect(before.status).not.toBe("running")
        expect(before.reason?.kind).not.toBeOneOf(["internal", "model", "provider"])
      }

      const log = yield* events
      yield* verifyChain(log)
      const count = (type) => accepted.filter((other) => other === type).length
      const shown = log.flatMap(({ data }) => data.steer ?? [])
      expect(log.filter(({ type }) => type === "mission.command").map(({ data }) => data.command.type)).toEqual(
        accepted,
      )
      expect(new Set(shown).size).toBe(shown.length)
      expect(writes).toBeLessThanOrEqual(count("approve"))
    }).pipe(Effect.provide(inMemory)),
  )
  expect([...reached].sort()).toEqual(
    [...ended, "approval", "interrupted", "paused", "question", "queued", "running"].sort(),
  )
})
