import { describe, expect, test } from "bun:test"
import { Duration, Effect, Schedule } from "effect"
import { caller } from "../test/ask.js"
import { type Step, serveModel, services } from "../test/serve-model.js"
import { Fault } from "./fault.js"
import { retrySchedule } from "./retry.js"

const partial = { text: "Partial", calls: [{ name: "read" }] }
const limited = (headers: Record<string, string>): Step => ({ error: { status: 429, message: "Slow down", headers } })

describe.each([...services])("%s", (service) => {
  test.each<[string, Step, string]>([
    ["status 500", { error: { status: 500, message: "Oops" } }, "Oops"],
    ["status 529", { error: { status: 529, type: "overloaded_error", message: "Overloaded" } }, "Overloaded"],
    ["a gateway's page", { response: new Response("<h1>Bad gateway</h1>", { status: 502 }) }, "Bad gateway"],
    ["an error document with status 200", { error: { status: 200, message: "Upstream fell" } }, "Upstream fell"],
    ["an error in the stream", { ...partial, midway: { type: "overloaded_error", message: "Busy" } }, "Busy"],
    ["a stream cut midway", { ...partial, midway: "close" }, "ended before"],
  ])("retries %s and discards partial output", async (_, fault, words) => {
    using server = serveModel(service, (_turn, _body, earlier) => (earlier === 0 ? fault : { text: "Whole" }))
    const model = caller(server)
    expect(await model.reply()).toMatchObject({ text: "Whole", calls: [] })
    expect(model.retries).toEqual([{ attempt: 1, delayMillis: 1, message: expect.stringContaining(words) }])
  })

  test("waits as long as Retry-After says", async () => {
    using server = serveModel(service, (_turn, _body, earlier) => (earlier ? {} : limited({ "retry-after": "0.02" })))
    const model = caller(server)
    await model.reply()
    expect(model.retries).toMatchObject([{ delayMillis: 20 }])
  })

  test("hands a long Retry-After to the caller at once", async () => {
    using server = serveModel(service, () => limited({ "retry-after": "3600" }))
    expect(await caller(server).failure()).toMatchObject({ _tag: "ModelUnavailable", retryAfterMillis: 3_600_000 })
    expect(server.requests).toHaveLength(1)
  })

  test("gives up after its retries, and the SDK adds none", async () => {
    using server = serveModel(service, () => ({ error: { status: 503, message: "Down" } }))
    const model = caller(server, { retries: 3 })
    expect(await model.failure()).toMatchObject({ _tag: "ModelUnavailable", message: expect.stringContaining("Down") })
    expect(model.retries.map(({ attempt }) => attempt)).toEqual([1, 2, 3])
    expect(server.requests).toHaveLength(4)
  })

  test.each<[string, () => Step | Promise<Step>]>([
    ["before its headers", () => new Promise(() => {})],
    ["midway", () => ({ ...partial, midway: "stall" })],
  ])("times out a server that is silent %s, and retries it twice", async (_, script) => {
    using server = serveModel(service, script)
    const model = caller(server, { idleTimeout: 30 })
    expect((await model.failure()).message).toContain("nothing arrived for 30ms")
    expect(model.retries).toHaveLength(2)
  })

  test("soon gives up where nothing listens, naming the URL and its variable", async () => {
    const server = serveModel(service, () => ({}))
    server.stop()
    const model = caller(server)
    const { _tag, message } = await model.failure()
    expect(_tag).toBe("ModelUnavailable")
    expect(message).toContain(`Cannot connect to ${server.url}`)
    expect(message).toMatch(/(ANTHROPIC|OPENAI|THESEUS)_BASE_URL/)
    expect(model.retries).toHaveLength(2)
  })

  test("gives an address that has answered before all of its retries", async () => {
    const server = serveModel(service, () => ({ text: "Here" }))
    const model = caller(server, { retries: 5 })
    await model.reply()
    server.stop()
    expect((await model.failure()).message).toContain("Cannot connect")
    expect(model.retries).toHaveLength(5)
  })
})

test("the default backoff doubles from half a second, stays within 30 seconds, and ends", async () => {
  const delays: Array<number> = []
  await Effect.gen(function* () {
    const step = yield* Schedule.toStep(retrySchedule({}))
    const fault = new Fault({ kind: "transient", detail: "" })
    while (true) delays.push(Duration.toMillis((yield* step(0, fault))[1]))
  }).pipe(Effect.ignore, Effect.runPromise)

  expect(delays).toHaveLength(8)
  for (const [n, delay] of delays.entries())
    expect(delay).toBeWithin(Math.min(400 * 2 ** n, 30_000), Math.min(600 * 2 ** n, 30_000) + 1)
})
