import { describe, expect, test } from "bun:test"
import { once } from "node:events"
import { Effect, Fiber } from "effect"
import { answered, caller, user } from "../test/ask.js"
import { serveModel, services } from "../test/serve-model.js"

describe.each([...services])("%s", (service) => {
  test("streams text, and returns calls and usage with nothing opaque", async () => {
    using server = serveModel(service, () => ({
      text: "Reading.",
      calls: [
        { name: "read", input: { path: "a" } },
        { name: "read", arguments: "" },
      ],
      usage: { input: 1000, cacheRead: 600, cacheWrite: 300, output: 50 },
    }))
    const model = caller(server)
    expect(await model.reply()).toStrictEqual({
      model: server.ref,
      text: "Reading.",
      calls: [
        { id: "call_0_0", name: "read", input: { path: "a" } },
        { id: "call_0_1", name: "read", input: {} },
      ],
      stop: "end",
      usage: {
        inputTokens: 1000,
        cachedTokens: 600,
        outputTokens: 50,
        // Both vendors' test models cost $2 in, $0.10 read, $2.50 written and $10 out, a million tokens.
        costUsd: service === "compat" ? null : expect.closeTo((100 * 2 + 600 * 0.1 + 300 * 2.5 + 50 * 10) / 1e6, 9),
      },
    })
    expect(model.texts).toEqual(["Read", "ing."])
  })

  test.each(["cut", "refusal"] as const)("reports the stop %s", async (stop) => {
    using server = serveModel(service, () => ({ text: "I", stop }))
    expect(await caller(server).reply()).toMatchObject({ text: "I", stop })
  })

  test.each([
    ['{"path":"a","content":"abc', undefined],
    ['{"path":"a","content":"abc', "cut"],
    ["", "cut"],
    ["[1]", undefined],
    ['{"a":1}{"a":2}', undefined],
  ] as const)("never repairs the arguments %j (stop: %p), and sends back valid JSON", async (json, stop) => {
    using server = serveModel(service, (turn) =>
      turn === 0 ? { calls: [{ name: "read", arguments: json }], ...(stop && { stop }) } : { text: "Sorry." },
    )
    const model = caller(server)
    const reply = await model.reply()
    expect(reply.calls).toEqual([{ id: "call_0_0", name: "read", input: {}, malformed: json }])
    expect((await model.reply([user("Go"), ...answered(reply)])).text).toBe("Sorry.")
  })

  test("returns calls whose ids are missing or repeated", async () => {
    const ids = ["", "", "call_0", "call_0"]
    using server = serveModel(service, () => ({ calls: ids.map((id, n) => ({ id, name: "read", input: { n } })) }))
    expect((await caller(server).reply()).calls).toEqual(ids.map((id, n) => ({ id, name: "read", input: { n } })))
  })

  test("interruption aborts the request", async () => {
    const asked = Promise.withResolvers<void>()
    using server = serveModel(service, () => {
      asked.resolve()
      return { text: "Hm", midway: "stall" }
    })
    const model = caller(server)
    const fiber = Effect.runFork(model.generate())
    await asked.promise
    const hungUp = Promise.all(server.requests.map(({ signal }) => once(signal, "abort")))
    while (model.texts.length === 0) await Bun.sleep(1)
    await Effect.runPromise(Fiber.interrupt(fiber))
    expect(await hungUp).toHaveLength(1)
    expect(model.retries).toEqual([])
  })
})
