import { expect, test } from "bun:test"
import type { Message } from "../../core/src/llm-provider.js"
import { answered, caller, user } from "../test/ask.js"
import { serveModel } from "../test/serve-model.js"
import { openaiRequest } from "./openai.js"

const encode = (...messages: Array<Message>) => openaiRequest({ system: "Rules", tools: [], messages }, { model: "m" })
const reasoning = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" }
const call = { type: "function_call", id: "fc_1", call_id: "call_1", name: "read", arguments: '{"path":"a"}' }
const message = (id: string, phase: string, text: string) => ({
  type: "message",
  id,
  role: "assistant",
  status: "completed",
  phase,
  content: [{ type: "output_text", text, annotations: [] }],
})

/** The reply that these items make, and the items that go back for it. */
const replay = async (...items: Array<object>) => {
  const events = [
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { status: "completed", output: [] } },
  ]
  using server = serveModel("openai", () => ({ events }), { model: "m" })
  const reply = await caller(server).reply()
  return { reply, sent: encode(...answered(reply).slice(0, 1)).input as unknown }
}

test("reasoning, phases and item ids go back as they came", async () => {
  const items = [reasoning, message("msg_1", "commentary", "Looking."), { ...reasoning, id: "rs_2" }, call]
  const { reply, sent } = await replay(...items)
  expect(reply.text).toBe("Looking.")
  expect(sent).toEqual(items)
})

test("commentary before a final answer goes back, but is not part of the answer", async () => {
  const items = [reasoning, message("msg_1", "commentary", "Nearly."), message("msg_2", "final_answer", '{"ok":true}')]
  const { reply, sent } = await replay(...items)
  expect(reply.text).toBe('{"ok":true}')
  expect(sent).toEqual(items)
})

test("reasoning that is not encrypted is dropped, with the ids that point to it", async () => {
  const { sent } = await replay({ ...reasoning, encrypted_content: null }, message("msg_1", "commentary", "Hm."), call)
  expect(sent).toEqual([
    { type: "message", role: "assistant", phase: "commentary", content: "Hm." },
    { ...call, id: undefined },
  ])
})

test("stores nothing, and keeps one cache key for a conversation", () => {
  const { prompt_cache_key } = encode(user("Go"))
  expect(encode(user("Go"), user("On"))).toMatchObject({
    store: false,
    include: ["reasoning.encrypted_content"],
    prompt_cache_key,
  })
  expect(encode(user("Other")).prompt_cache_key).not.toBe(prompt_cache_key)
})

test("a failed call is marked in its text, since the API has no flag", () => {
  expect(encode({ role: "tool", callId: "a", text: "No such file", isError: true }).input).toMatchObject([
    { output: "Error: No such file" },
  ])
})
