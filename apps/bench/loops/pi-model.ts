// The fake model and the tool's schema, as both of pi's libraries take them.
import { createAssistantMessageEventStream } from "@earendil-works/pi-ai/utils/event-stream"
import { decide, toolName } from "./workload.js"

const free = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

export const model = {
  id: "fake",
  name: "Fake",
  api: "fake",
  provider: "fake",
  baseUrl: "",
  reasoning: false,
  input: ["text"],
  cost: free,
  // No library is to spend time on compaction.
  contextWindow: 1e9,
  maxTokens: 1000,
}

export const parameters = {
  type: "object",
  properties: { book: { type: "integer" }, page: { type: "integer" } },
  required: ["book", "page"],
}

export const stream = (_model, { messages }) => {
  const events = createAssistantMessageEventStream()
  const { content } = messages.findLast(({ role }) => role !== "system")
  decide(content[0].text ?? content, messages.length).then(({ id, input, text }) => {
    const message = {
      role: "assistant",
      content: [input ? { type: "toolCall", id, name: toolName, arguments: input } : { type: "text", text }],
      api: model.api,
      provider: model.provider,
      model: model.id,
      usage: { ...free, input: 1, output: 1, totalTokens: 2, cost: { ...free, total: 0 } },
      stopReason: input ? "toolUse" : "stop",
      timestamp: Date.now(),
    }
    events.push({ type: "done", reason: message.stopReason, message })
    events.end(message)
  })
  return events
}
