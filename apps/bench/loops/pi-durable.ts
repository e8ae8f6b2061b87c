import { BACKGROUND_CONTEXT as context } from "@earendil-works/chord/context"
import { createModels, createProvider } from "@earendil-works/pi-ai/models"
import { AssistantEntry, createRegistry, defineExtension, defineTool, Harness } from "@earendil-works/pi-durable"
import { openNodeSqliteStorage } from "@earendil-works/pi-durable/storage/sqlite/node"
import { model, parameters, stream } from "./pi-model.js"
import { description, measure, readPage, storePath, system, toolName } from "./workload.js"

const models = createModels()
const auth = { apiKey: { name: "Fake", resolve: async () => ({ auth: {} }) } }
models.setProvider(createProvider({ id: model.provider, auth, models: [model], api: { stream, streamSimple: stream } }))

const execute = async (input) => ({ output: [{ type: "text", text: readPage(input) }] })
const registry = createRegistry()
registry.install(
  defineExtension({ name: "books", tools: [defineTool({ name: toolName, description, parameters, execute })] }),
)

const agent = { model: { provider: model.provider, modelId: model.id }, instructions: system }

await measure(async () => {
  const harness = await Harness.open(await openNodeSqliteStorage(storePath), { models, registry }, context)
  const ask = async (content) => {
    const conversation = await harness.createConversation({ ownership: { kind: "ownerless" }, agent }, context)
    const settled = await (await conversation.submit({ type: "input", content }, context)).wait(context)
    if (settled.status !== "done") return JSON.stringify(settled)
    const answer = await conversation.commit((tx) => tx.entry(AssistantEntry, settled.answer), context)
    return answer.model[0].content[0].text
  }
  return { ask, close: () => harness.close(context) }
})
