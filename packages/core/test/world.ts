import { Effect, Fiber, Layer, ManagedRuntime, Schema } from "effect"
import {
  Capsule,
  defineDispatch,
  defineMission,
  defineTool,
  inMemory,
  RuntimeBus,
  readMission,
  runMission,
} from "../src/index.js"
import { scriptedModel } from "../src/testing/index.js"

export const tool = (name, execute, mutation = "write") =>
  defineTool({ name, description: name, input: Schema.Struct({}), meta: { mutation }, execute })
export const calls = (...names) => ({ calls: names.map((name) => ({ name })) })
export const addOnce = (turn) => (turn === 0 ? calls("add") : { text: "Added." })

/** A mission to bring a total to 1, on a store of its own. */
export const world = (script = addOnce, { tools = [], ...def } = {}) => {
  const state = { total: 0, requests: [] }
  const model = scriptedModel((turn, request) => {
    state.requests.push(request)
    return script(turn, request)
  })
  const runtime = ManagedRuntime.make(Layer.merge(model, inMemory))
  const mission = defineMission({
    goal: "Bring the total to 1",
    criteria: [{ name: "total is 1", check: () => ({ pass: state.total === 1, detail: `it is ${state.total}` }) }],
    dispatch: defineDispatch({ tools: [tool("add", () => ++state.total), ...tools] }),
    ...def,
  })
  return Object.assign(state, {
    mission,
    runtime,
    run: (which = mission) => runtime.runPromise(runMission(which, { id: "m" })),
    /** Runs until `reached`, then loses the owner. */
    crashAt: async (reached, which = mission) => {
      const fiber = runtime.runFork(runMission(which, { id: "m" }))
      await reached
      await Effect.runPromise(Fiber.interrupt(fiber))
    },
    send: (command) => runtime.runPromise(RuntimeBus.use((bus) => bus.send("m", command))),
    read: () => runtime.runPromise(readMission("m")),
    events: () => runtime.runPromise(Capsule.use((capsule) => capsule.read("m"))),
    said: (role) =>
      state.requests
        .at(-1)
        .messages.filter((message) => message.role === role)
        .map(({ text }) => text),
  })
}

/** A step that hangs the first time, and counts its runs. */
export const hangsOnce = (value = "ok") => {
  const { promise, resolve } = Promise.withResolvers()
  const hang = { reached: promise, runs: 0 }
  hang.step = () =>
    Effect.suspend(() =>
      hang.runs++ === 0 ? Effect.andThen(Effect.sync(resolve), Effect.never) : Effect.succeed(value),
    )
  return hang
}
