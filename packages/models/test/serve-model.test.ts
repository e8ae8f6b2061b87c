import { expect, test } from "bun:test"
import { type ServiceName, validateRequest } from "./serve-model.js"

const go = { role: "user", content: "Go" }
const says = (...content: Array<object>) => ({ role: "assistant", content })
const use = (id: string) => ({ type: "tool_use", id, name: "read", input: {} })
const results = (...ids: Array<string>) => ({
  role: "user",
  content: ids.map((tool_use_id) => ({ type: "tool_result", tool_use_id, content: "ok" })),
})
const call = { type: "function_call", call_id: "a", name: "read", arguments: "{}" }
const output = { type: "function_call_output", call_id: "a", output: "ok" }
const chatCall = (json: string) => ({
  role: "assistant",
  tool_calls: [{ id: "a", function: { name: "read", arguments: json } }],
})
const thinking = { type: "thinking", thinking: "altered", signature: "x.y" }

test.each<[ServiceName, string, object]>([
  ["anthropic", "temperature", { messages: [go], temperature: 0 }],
  ["anthropic", "without `tool_result`", { messages: [go, says(use("a")), go] }],
  ["anthropic", "unexpected `tool_use_id`", { messages: [results("a")] }],
  ["anthropic", "unique", { messages: [go, says(use("a")), results("a"), says(use("a")), results("a")] }],
  ["anthropic", "tool_use.id", { messages: [go, says(use("a:0")), results("a:0")] }],
  ["anthropic", "non-whitespace", { messages: [go, says({ type: "text", text: " " }), go] }],
  ["anthropic", "Invalid `signature`", { messages: [go, says(thinking, use("a")), results("a")] }],
  ["openai", "No tool output", { input: [go, call] }],
  ["openai", "No tool call", { input: [go, output] }],
  ["openai", "Duplicate", { input: [go, call, output, call, output] }],
  ["openai", "not persisted", { input: [go, { type: "reasoning", id: "rs_1" }, call, output] }],
  ["openai", "verified", { input: [go, { type: "reasoning", encrypted_content: "x" }, call, output] }],
  ["compat", "followed by a tool message", { messages: [go, chatCall("{}"), go] }],
  ["compat", "as JSON", { messages: [go, chatCall('{"a":'), { role: "tool", tool_call_id: "a", content: "ok" }] }],
  ["compat", "alternate", { messages: [go, go] }],
  ["compat", "empty", { messages: [go, { role: "assistant", content: "" }, go] }],
])("the %s server refuses with: %s", (service, words, body) => {
  const required = service === "anthropic" && { max_tokens: 1 }
  expect(validateRequest(service, { model: "m", ...required, ...body })).toContain(words)
})
