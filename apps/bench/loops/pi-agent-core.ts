import { Agent } from "@earendil-works/pi-agent-core"
import { model, parameters, stream } from "./pi-model.js"
import { description, measure, readPage, system, toolName } from "./workload.js"

const execute = async (_id, input) => ({ content: [{ type: "text", text: readPage(input) }], details: {} })
const tools = [{ name: toolName, label: toolName, description, parameters, execute }]

await measure(() => ({
  ask: async (prompt) => {
    const agent = new Agent({ initialState: { systemPrompt: system, model, tools }, streamFn: stream })
    await agent.prompt(prompt)
    return agent.state.messages.at(-1).content[0].text
  },
}))
