import { expect, test } from "bun:test"
import { answered, caller, user } from "../test/ask.js"
import { serveModel } from "../test/serve-model.js"
import { anthropicRequest } from "./anthropic.js"

const whole = (...blocks: Array<object>) => [
  { type: "message_start", message: { usage: { input_tokens: 1 } } },
  ...blocks.map((content_block, index) => ({ type: "content_block_start", index, content_block })),
  { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 1 } },
  { type: "message_stop" },
]

test("thinking between texts and calls goes back unchanged and in its place", async () => {
  const blocks = [
    { type: "thinking", thinking: "", signature: "one" },
    { type: "text", text: "First." },
    { type: "tool_use", id: "toolu_1", name: "read", input: { path: "a" } },
    { type: "redacted_thinking", data: "two" },
    { type: "text", text: "Second." },
    { type: "tool_use", id: "toolu_2", name: "read", input: {} },
  ]
  using server = serveModel("anthropic", () => ({ events: whole(...blocks) }), { model: "m" })
  const reply = await caller(server).reply()
  expect(reply.text).toBe("First.\n\nSecond.")
  const body = anthropicRequest({ system: "", tools: [], messages: [user("Go"), ...answered(reply)] }, { model: "m" })
  expect<unknown>(body.messages[1]?.content).toEqual(blocks)
})

test("thinking with no signature is not kept", async () => {
  const events = whole({ type: "thinking", thinking: "Hm", signature: "" }, { type: "text", text: "Hi" })
  using server = serveModel("anthropic", () => ({ events }))
  expect(await caller(server).reply()).not.toHaveProperty("opaque")
})

test("when a trimmed history voids its thinking, the service is asked to drop it", async () => {
  using server = serveModel("anthropic", (turn) =>
    turn ? { text: "Done." } : { thinking: "Hm", calls: [{ name: "read" }] },
  )
  const model = caller(server)
  const first = await model.reply([user("A long message")])
  expect((await model.reply([user("Trimmed"), ...answered(first)])).text).toBe("Done.")
  expect(server.requests.map(({ refused }) => refused)).toEqual([
    undefined,
    expect.stringContaining("bound"),
    undefined,
  ])
})

test("asks for the system prompt and the conversation to be cached", () => {
  const cache_control = { type: "ephemeral" }
  expect(anthropicRequest({ system: "Rules", tools: [], messages: [user("Go")] }, { model: "m" })).toMatchObject({
    cache_control,
    system: [{ text: "Rules", cache_control }],
  })
})
