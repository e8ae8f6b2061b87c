import { expect, test } from "bun:test"
import { Effect, Layer, Stream } from "effect"
import { createTheseus, defineDispatch, defineMission, inMemory, RuntimeBus } from "./index.js"
import { scriptedModel } from "./testing/index.js"

const mission = defineMission({ goal: "Say hello", dispatch: defineDispatch(), require: "none" })

test("runs, steers and follows a mission with Promises alone", async () => {
  const model = scriptedModel(async (turn, { messages }) => {
    if (turn === 0) await theseus.send("m", { type: "steer", text: "louder" })
    return { text: messages.at(-1).text }
  })
  const theseus = createTheseus({ model })
  const [events, result] = await Promise.all([Array.fromAsync(theseus.events("m")), theseus.run(mission, { id: "m" })])
  expect([result.status, result.summary, events.at(-1).type]).toEqual(["done", "louder", "mission.close"])
  await expect(theseus.send("m", { type: "cancel" })).rejects.toThrow("has ended")
  await theseus.close()
})

test("an abort rejects with its reason, ends the feed, and leaves the mission to be resumed", async () => {
  const abort = new AbortController()
  const model = scriptedModel(() =>
    abort.signal.aborted ? { text: "hello" } : new Promise(() => abort.abort("enough")),
  )
  const theseus = createTheseus({ model })
  const feed = Array.fromAsync(theseus.events("m", { signal: abort.signal }))
  await expect(theseus.run(mission, { id: "m", signal: abort.signal })).rejects.toBe("enough")
  expect((await feed).map(({ type }) => type)).not.toContain("mission.close")
  expect((await theseus.run(mission, { id: "m" })).status).toBe("done")
  await theseus.close()
})

test("close interrupts what still runs", async () => {
  const asked = Promise.withResolvers()
  const theseus = createTheseus({ model: scriptedModel(() => new Promise(asked.resolve)) })
  const outcomes = Promise.allSettled([theseus.run(mission, { id: "m" }), Array.fromAsync(theseus.events("m"))])
  await asked.promise
  await theseus.close()
  expect((await outcomes).map(({ status }) => status)).toEqual(["rejected", "fulfilled"])
})

test("a spread replaces the bus's events and send", async () => {
  const sent = []
  const spread = (bus) => ({
    ...bus,
    events: () => Stream.make("only"),
    send: (_, command) => Effect.sync(() => sent.push(command)),
  })
  const store = Layer.provideMerge(Layer.effect(RuntimeBus, RuntimeBus.useSync(spread)), inMemory)
  const theseus = createTheseus({ model: scriptedModel(() => ({})), store })
  await theseus.send("m", { type: "pause" })
  expect([await Array.fromAsync(theseus.events("m")), sent]).toEqual([["only"], [{ type: "pause" }]])
  await theseus.close()
})
