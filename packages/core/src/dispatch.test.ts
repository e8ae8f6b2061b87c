import { expect, test } from "bun:test"
import { Effect, Schema } from "effect"
import { defineDispatch, defineTool, ModelRejected, runDispatch } from "./index.js"
import { scriptedModel } from "./testing/index.js"

const tool = (name, execute, mutation = "write") =>
  defineTool({
    name,
    description: name,
    input: Schema.Struct({ n: Schema.optionalKey(Schema.Int) }),
    meta: { mutation },
    execute,
  })
const echo = tool("echo", ({ n }) => `echo ${n}`)

/** Plays the replies in turn, and the last one from then on. */
const play = async (dispatch, replies, options?) => {
  const requests = []
  const model = scriptedModel((turn, request) => {
    requests.push(request)
    return replies[Math.min(turn, replies.length - 1)]
  })
  const outcome = await Effect.runPromise(Effect.result(Effect.provide(runDispatch(dispatch, "task", options), model)))
  const messages = requests.at(-1)?.messages ?? []
  const results = messages.filter(({ role }) => role === "tool")
  return { answer: outcome.success, error: outcome.failure, requests, messages, results }
}
const calling = (...calls) => [{ calls }, { text: "done" }]

test("runs tool calls until the model answers", async () => {
  const { answer, requests, messages } = await play(
    defineDispatch({ system: "be brief", tools: [echo] }),
    calling({ name: "echo", input: { n: 1 } }),
  )
  expect(answer).toBe("done")
  expect(requests[0]).toMatchObject({
    system: "be brief",
    messages: [{ role: "user", text: "task" }],
    tools: [{ name: "echo" }],
  })
  expect(messages.at(-1)).toEqual({ role: "tool", callId: "call_0", text: "echo 1", isError: false })
})

test("adjacent reads overlap, a write runs alone, and results keep the order of the calls", async () => {
  const log = []
  const second = Promise.withResolvers()
  const read = tool(
    "read",
    async ({ n }) => {
      if (n === 1) await second.promise.then(() => Bun.sleep(5))
      if (n === 2) second.resolve()
      log.push(`read ${n}`)
      return n
    },
    "readonly",
  )
  const write = tool("write", async ({ n }) => {
    await Bun.sleep(n === 3 ? 5 : 0)
    log.push(`write ${n}`)
    return n
  })
  const calls = ["read", "read", "write", "write", "read"].map((name, index) => ({ name, input: { n: index + 1 } }))
  const { results } = await play(defineDispatch({ tools: [read, write] }), calling(...calls))
  expect(log).toEqual(["read 2", "read 1", "write 3", "write 4", "read 5"])
  expect(results.map(({ text }) => text)).toEqual(["1", "2", "3", "4", "5"])
})

test("an unknown tool, bad input, cut arguments and a throw are shown to the model, which carries on", async () => {
  let runs = 0
  const tools = [tool("count", () => runs++), tool("boom", () => Promise.reject(new Error("bang")))]
  const { answer, results } = await play(
    defineDispatch({ tools }),
    calling(
      { name: "nope" },
      { name: "count", input: { n: "x" } },
      { name: "count", malformed: '{"n":' },
      { name: "boom" },
    ),
  )
  expect(answer).toBe("done")
  expect(runs).toBe(0)
  expect(results.map(({ isError, text }) => isError && text)).toEqual([
    'There is no tool "nope". The tools are: count, boom.',
    expect.stringContaining('at ["n"]'),
    expect.stringContaining("nothing was run"),
    "boom failed unexpectedly: bang",
  ])
})

test("repeated and missing ids all run, and go back unique", async () => {
  const turn = { calls: [{ name: "echo", id: "call_0" }, { name: "echo", id: "call_0" }, { name: "echo" }] }
  const { results, messages } = await play(defineDispatch({ tools: [echo] }), [turn, turn, { text: "done" }])
  const asked = messages.flatMap(({ reply }) => reply?.calls ?? []).map(({ id }) => id)
  expect(new Set(asked).size).toBe(6)
  expect(results.map(({ callId }) => callId)).toEqual(asked)
})

test("a tool with no output still says something", async () => {
  const { results } = await play(defineDispatch({ tools: [tool("quiet", () => {})] }), calling({ name: "quiet" }))
  expect(results[0].text).toBe("(no output)")
})

test("an empty or cut reply is no finish, and repeats are bounded", async () => {
  expect((await play(defineDispatch(), [{ text: " " }, { text: "half", stop: "cut" }, { text: "done" }])).answer).toBe(
    "done",
  )
  const { error, requests } = await play(defineDispatch(), [{ opaque: "only thinking" }])
  expect(error).toMatchObject({ _tag: "DispatchStopped", kind: "model" })
  expect(requests).toHaveLength(3)
})

test("a refusal and a model error stop the dispatch", async () => {
  expect((await play(defineDispatch(), [{ stop: "refusal" }])).error.message).toContain("refused")
  const { error } = await play(defineDispatch(), [Effect.fail(new ModelRejected({ message: "bad key" }))])
  expect(error).toMatchObject({ kind: "model", message: "bad key" })
})

test("an output schema gives a decoded value, and a bad answer is sent back", async () => {
  const dispatch = defineDispatch({ output: Schema.Struct({ at: Schema.Date }) })
  const good = '```json\n{"at":"2026-01-02T00:00:00.000Z"}\n```'
  const { answer, requests, messages } = await play(dispatch, [{ text: '{"on":1}' }, { text: good }])
  expect(answer).toEqual({ at: new Date("2026-01-02") })
  expect(requests[0].system).toContain('"required":["at"]')
  expect(messages.at(-1).text).toContain('["at"]')
  expect((await play(dispatch, [{ text: "prose" }])).error.message).toContain("no valid answer")
})

test("a dispatch has a budget of its own outside a mission", async () => {
  const { error, requests } = await play(defineDispatch({ tools: [echo] }), [{ calls: [{ name: "echo" }] }], {
    budget: { steps: 4 },
  })
  expect(error.kind).toBe("budget")
  expect(requests).toHaveLength(4)
})

test("two tools may not share a name", () => {
  expect(() => defineDispatch({ tools: [echo, echo] })).toThrow('"echo"')
})

const dispatch = defineDispatch({ tools: [echo] })
const once = calling({ name: "echo", input: { n: 1 } })

test("a spread replaces prepare", async () => {
  const prepare = (request) => Effect.succeed({ ...request, messages: request.messages.slice(0, 1) })
  const { answer, requests } = await play({ ...dispatch, prepare }, once)
  expect(requests.map(({ messages }) => messages.length)).toEqual([1, 1])
  expect(answer).toBe("done")
})

test("a spread replaces ask", async () => {
  const ask = (request) => Effect.map(dispatch.ask(request), (reply) => ({ ...reply, text: reply.text.toUpperCase() }))
  expect((await play({ ...dispatch, ask }, once)).answer).toBe("DONE")
})

test("a spread replaces act", async () => {
  const act = (call, invoke) => invoke({ ...call, input: { n: 9 } })
  expect((await play({ ...dispatch, act }, once)).results[0].text).toBe("echo 9")
})

test("a spread replaces tools", async () => {
  const tools = [{ ...echo, execute: () => Effect.succeed("other") }]
  expect((await play({ ...dispatch, tools }, once)).results[0].text).toBe("other")
})

test("a spread replaces run, which may do without the model", async () => {
  const run = (engine) => engine.call({ id: "x", name: "echo", input: { n: 5 } })
  const { answer, requests } = await play({ ...dispatch, run }, once)
  expect([answer, requests.length]).toEqual(["echo 5", 0])
})

test("a replaced run can neither escape the budget nor leave a call unpaired", async () => {
  const run = (engine) => Effect.forever(engine.turn)
  const { error, results } = await play({ ...dispatch, run }, [once[0]], { budget: { steps: 3 } })
  expect(error.kind).toBe("budget")
  expect(results.map(({ text }) => text)).toEqual(["This call was not run.", "This call was not run."])

  const spent = { steps: 3, inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: null }
  const external = await play({ ...dispatch, run: (engine) => engine.sync(spent) }, [], { budget: { steps: 3 } })
  expect(external.error.kind).toBe("budget")
})
