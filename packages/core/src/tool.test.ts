import { describe, expect, test } from "bun:test"
import { Context, Effect, Fiber, Schema } from "effect"
import { z } from "zod"
import { callTool, DispatchStopped, defineTool } from "./index.js"

const base = { name: "double", description: "Doubles", input: Schema.Struct({ n: Schema.Int }) }
const double = defineTool({ ...base, execute: ({ n }) => n * 2 })
const call = (tool, input = { n: 2 }) => Effect.runPromise(callTool(tool, input))
const errorOf = (tool, input = { n: 2 }) => Effect.runPromise(Effect.flip(callTool(tool, input)))
const throwing = (error) => () => {
  throw error
}

class Refused extends Schema.TaggedError<Refused>()("Refused", { code: Schema.Int }) {}

test.each([
  ["a value", ({ n }) => n * 2],
  ["a Promise", async ({ n }) => n * 2],
  ["an Effect", ({ n }) => Effect.succeed(n * 2)],
])("execute may return %s", async (_, execute) => {
  expect(await call(defineTool({ ...base, execute }))).toEqual({ text: "4", isError: false })
})

test("a tool is a write unless it says otherwise", () => {
  expect(double.meta).toEqual({ mutation: "write", capabilities: [] })
})

test("execute gets its services from the caller", async () => {
  const Factor = Context.Service("Factor")
  const tool = defineTool({ ...base, execute: ({ n }) => Factor.useSync((factor) => n * factor) })
  expect((await Effect.runPromise(Effect.provideService(callTool(tool, { n: 2 }), Factor, 5))).text).toBe("10")
})

test("an interrupted call aborts its signal", async () => {
  const started = Promise.withResolvers()
  const execute = (_, { signal }) => new Promise(() => started.resolve(signal))
  const fiber = Effect.runFork(callTool(defineTool({ ...base, execute }), { n: 1 }))
  const signal = await started.promise
  await Effect.runPromise(Fiber.interrupt(fiber))
  expect(signal.aborted).toBe(true)
})

describe.each([
  ["Effect", Schema.Struct({ n: Schema.Int })],
  ["zod", z.object({ n: z.int() })],
])("with a schema from %s", (_, schema) => {
  test("the JSON Schema is plain data", () => {
    const tool = defineTool({ ...base, input: schema, execute: () => "" })
    expect(tool.inputSchema).toMatchObject({ type: "object", properties: { n: { type: "integer" } }, required: ["n"] })
  })

  test("bad input names the field", async () => {
    const error = await errorOf(defineTool({ ...base, input: schema, execute: () => "" }), { n: "2" })
    expect(error).toMatchObject({ _tag: "ToolInputError", message: expect.stringContaining('["n"]') })
  })

  test("output is checked, and given as structure too", async () => {
    const tool = defineTool({ ...base, output: schema, execute: ({ n }) => ({ n: n / 2 }) })
    expect(await call(tool)).toEqual({ text: '{"n":1}', isError: false, structured: { n: 1 } })
    expect((await errorOf(tool, { n: 1 }))._tag).toBe("ToolOutputError")
  })
})

test("the input schema is an object at its root, and accepts what it advertises", async () => {
  class Named extends Schema.Class<Named>("Named")({ note: Schema.optional(Schema.String) }) {}
  const named = defineTool({ ...base, input: Named, execute: ({ note }) => note ?? "none" })
  expect(named.inputSchema.type).toBe("object")
  expect((await call(named, { note: null })).text).toBe("none")
  expect(defineTool({ ...base, input: Schema.Struct({}), execute: () => "" }).inputSchema.type).toBe("object")
})

test("a definition that model APIs would refuse is refused at once", () => {
  expect(() => defineTool({ ...base, name: "a.b", execute: () => "" })).toThrow('"a.b"')
  expect(() => defineTool({ ...base, input: Schema.String, execute: () => "" })).toThrow("object schema")
})

test.each([
  ["failed with", () => Effect.fail(new Refused({ code: 7 }))],
  ["thrown", throwing(new Refused({ code: 7 }))],
])("a declared failure that is %s is a presentation", async (_, execute) => {
  const shown = await call(defineTool({ ...base, failure: Refused, execute }))
  expect(shown).toEqual({
    text: '{"_tag":"Refused","code":7}',
    isError: true,
    structured: { _tag: "Refused", code: 7 },
  })
})

test.each([
  ["a throw", throwing(new Error("boom"))],
  ["a rejection", () => Promise.reject(new Error("boom"))],
  ["an undeclared failure", () => Effect.fail("boom")],
  ["a defect", () => Effect.die("boom")],
])("%s is a ToolDefect", async (_, execute) => {
  const error = await errorOf(defineTool({ ...base, failure: Refused, execute }))
  expect(error).toMatchObject({ _tag: "ToolDefect", message: "double failed unexpectedly: boom" })
})

test("output that is not JSON is a ToolOutputError", async () => {
  expect((await errorOf(defineTool({ ...base, execute: () => 1n })))._tag).toBe("ToolOutputError")
})

test("a halt passes through", async () => {
  const stop = new DispatchStopped({ kind: "blocked", message: "no" })
  expect(await errorOf(defineTool({ ...base, execute: () => Effect.fail(stop) }))).toBe(stop)
})

test.each([
  ["decode", { decode: () => Effect.succeed({ n: 10 }) }, "20"],
  ["execute", { execute: ({ n }) => Effect.succeed(n + 1) }, "3"],
  ["validate", { validate: (n) => Effect.succeed(-n) }, "-4"],
  ["present", { present: (n) => Effect.succeed({ text: `<${n}>`, isError: false }) }, "<4>"],
  [
    "presentFailure",
    { execute: () => Effect.fail("no"), presentFailure: (text) => Effect.succeed({ text, isError: true }) },
    "no",
  ],
])("a spread replaces %s", async (_, steps, text) => {
  expect((await call({ ...double, ...steps })).text).toBe(text)
})
