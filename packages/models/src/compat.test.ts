import { expect, test } from "bun:test"
import { answered, caller, user } from "../test/ask.js"
import { chunk } from "../test/compat-dialect.js"
import { serveModel } from "../test/serve-model.js"
import { compatRequest } from "./compat.js"

const replyTo = async (...events: Array<object>) => {
  using server = serveModel("compat", () => ({ events }), { model: "m" })
  return await caller(server).reply()
}
const piece = (fields: object, name: string | null, json: unknown) =>
  chunk({ tool_calls: [{ ...fields, function: { name, arguments: json } }] })
const stop = chunk({}, "stop")
const a = { index: 0, id: "a" }
const b = { index: 0, id: "b" }

test.each<[string, Array<object>]>([
  ["all have index 0", [piece(a, "read", '{"n":'), piece({ index: 0 }, null, "1}"), piece(b, "read", '{"n":2}')]],
  ["share an index and an id", [piece(a, "read", '{"n":1}'), piece(a, "read", '{"n":2}')]],
  ["have no index or id", [piece({}, "read", '{"n":1}'), piece({}, "read", ""), piece({}, null, '{"n":2}')]],
  ["have objects for arguments", [piece(a, "read", { n: 1 }), piece(b, "read", { n: 2 })]],
  [
    "repeat their id and name",
    [piece(a, "read", '{"n"'), piece(a, "read", ":1}"), piece(a, "read", ""), piece(b, "read", '{"n":2}')],
  ],
  [
    "interleave",
    [piece(a, "read", '{"n"'), piece({ index: 1, id: "b" }, "read", '{"n":2}'), piece({ index: 0 }, "", ":1}")],
  ],
])("keeps apart parallel calls that %s, under the finish reason stop", async (_, pieces) => {
  const { calls } = await replyTo(...pieces, stop)
  expect(calls.map(({ id: _, ...call }) => call)).toEqual([
    { name: "read", input: { n: 1 } },
    { name: "read", input: { n: 2 } },
  ])
})

test("empty arguments are a call with no input", async () => {
  expect((await replyTo(piece(a, "list", ""), stop)).calls).toEqual([{ id: "a", name: "list", input: {} }])
})

test("reads usage from a last chunk with no choices, counting reasoning that only the total shows", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 42, prompt_tokens_details: null }
  expect((await replyTo(chunk({ content: "Hi" }, "stop"), { choices: [], usage })).usage).toEqual({
    inputTokens: 10,
    outputTokens: 32,
    cachedTokens: 0,
    costUsd: null,
  })
})

test("extra fields on the message and its calls go back, with streamed details joined", async () => {
  const extra_content = { google: { thought_signature: "sig" } }
  const detail = { type: "reasoning.text", index: 0 }
  const encrypted = { type: "reasoning.encrypted", index: 0, data: "x" }
  const reply = await replyTo(
    chunk({ reasoning_content: "Le", reasoning_details: [{ ...detail, text: "Le" }] }),
    chunk({ reasoning_content: "t's", reasoning_details: [{ ...detail, text: "t's" }] }),
    chunk({ extra_content, reasoning_details: [{ ...detail, signature: "s" }, encrypted] }),
    piece({ index: 0, id: "functions.read:0", extra_content }, "read", ""),
    stop,
  )
  const { messages } = compatRequest(
    { system: "", tools: [], messages: [user("Go"), ...answered(reply)] },
    { model: "m" },
  )
  expect<unknown>(messages[1]).toEqual({
    role: "assistant",
    content: null,
    reasoning_content: "Let's",
    reasoning_details: [{ ...detail, text: "Let's", signature: "s" }, encrypted],
    extra_content,
    tool_calls: [
      { id: "functions.read:0", type: "function", function: { name: "read", arguments: "{}" }, extra_content },
    ],
  })
})

test("bounds too large for a server's grammar are left out of a tool's schema", () => {
  const schema = (bound: object) => ({
    type: "object",
    properties: { maxLength: { type: "array", maxItems: 5, items: { type: "string", minLength: 1, ...bound } } },
  })
  const tools = [{ name: "ask", description: "", inputSchema: schema({ maxLength: 10_000 }) }]
  expect(compatRequest({ system: "", tools, messages: [] }, { model: "m" }).tools).toEqual([
    { type: "function", function: { name: "ask", description: "", parameters: schema({}) } },
  ])
})

test("sends no authorization when there is no key", async () => {
  using server = serveModel("compat", () => ({ text: "Hi" }), { key: "" })
  await caller(server).reply()
  expect(server.requests.map(({ headers }) => headers.get("authorization"))).toEqual([null])
})

test("a server that counts no tokens has them estimated, and the reply says so", async () => {
  const { usage } = await replyTo(chunk({ content: "four".repeat(500) }, "stop"))
  expect(usage.estimated).toBe(true)
  expect(usage.inputTokens).toBeWithin(20, 200)
  expect(usage.outputTokens).toBeWithin(500, 550)
})

test.each([
  ["text", 200, `data: ${JSON.stringify(chunk({ content: "x".repeat(2 ** 16) }))}\n\n`],
  ["comments", 200, `: ${"x".repeat(2 ** 16)}\n\n`],
  ["an error", 500, "x".repeat(2 ** 16)],
])("a reply of 200 MB of %s is refused well before its end", async (_, status, piece) => {
  let sent = 0
  const pull = (output) => {
    sent += piece.length
    return sent < 200e6 ? output.enqueue(piece) : output.close()
  }
  const headers = { "content-type": "text/event-stream" }
  using server = serveModel("compat", () => ({
    response: new Response(new ReadableStream({ pull }), { status, headers }),
  }))

  expect((await caller(server, { retries: 0 }).failure()).message).toContain("is over the limit of")
  expect(sent).toBeLessThan(100e6)
})
