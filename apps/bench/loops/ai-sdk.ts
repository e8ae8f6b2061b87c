import { isStepCount, ToolLoopAgent, tool } from "ai"
import { z } from "zod"
import { decide, description, measure, readPage, steps, system, toolName } from "./workload.js"

const model = {
  specificationVersion: "v4",
  provider: "fake",
  modelId: "fake",
  supportedUrls: {},
  doGenerate: async ({ prompt }) => {
    const [last] = prompt.at(-1).content
    const { id, input, text } = await decide(last.text ?? last.output.value, prompt.length)
    return {
      content: [
        input ? { type: "tool-call", toolCallId: id, toolName, input: JSON.stringify(input) } : { type: "text", text },
      ],
      finishReason: { unified: input ? "tool-calls" : "stop" },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
      warnings: [],
    }
  },
}

const inputSchema = z.object({ book: z.int(), page: z.int() })
const tools = { [toolName]: tool({ description, inputSchema, execute: readPage }) }

await measure(() => {
  const agent = new ToolLoopAgent({ model, instructions: system, tools, stopWhen: isStepCount(steps + 1) })
  return { ask: async (prompt) => (await agent.generate({ prompt })).text }
})
