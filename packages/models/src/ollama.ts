import { type Layer, Option, Schema } from "effect"
import type { LLMProvider } from "#core"
import { chatCompletions } from "./compat.js"
import type { ClientOptions } from "./connection.js"
import type { ModelConfigError } from "./endpoint.js"
import { Fault } from "./fault.js"
import { type ModelOptions, providerLayer, tokensIn } from "./provider.js"

/**
 * Ollama drops the oldest messages of a prompt that does not fit, the goal first, and reports nothing. So it is asked
 * how much it holds, and more than that is refused here.
 */
export const ollama = (options: ModelOptions): Layer.Layer<LLMProvider, ModelConfigError> => {
  const service = chatCompletions(options, "ollama", "http://127.0.0.1:11434/v1")
  return providerLayer(options, {
    ...service,
    async *stream(body, client) {
      const size = await contextSize(options.model, client)
      // The rest is for the reply, and for error in the estimate.
      if (size !== undefined && tokensIn(body) > 0.75 * size) {
        const detail = `Ollama gives it ${size} tokens. Start Ollama with OLLAMA_CONTEXT_LENGTH=${Math.max(65_536, 2 * size)}`
        throw new Fault({ kind: "overflow", detail })
      }
      return yield* service.stream(body, client)
    },
  })
}

const decodeLoaded = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({ models: Schema.Array(Schema.Struct({ name: Schema.String, context_length: Schema.Int })) }),
  ),
)

/** Only a loaded model has one, and a request with no prompt loads it. */
const contextSize = async (model: string, { baseURL, plainFetch }: ClientOptions): Promise<number | undefined> => {
  const api = baseURL.replace(/(\/v1)?\/?$/, "/api")
  const loaded = async () => Option.getOrUndefined(decodeLoaded(await (await plainFetch(`${api}/ps`)).text()))?.models
  const sizeIn = (models: Awaited<ReturnType<typeof loaded>>) =>
    models?.find(({ name }) => [model, `${model}:latest`].some((one) => one.toLowerCase() === name.toLowerCase()))
      ?.context_length
  const models = await loaded()
  if (!models || sizeIn(models)) return sizeIn(models)
  await (await plainFetch(`${api}/generate`, { method: "POST", body: JSON.stringify({ model, stream: false }) })).text()
  return sizeIn(await loaded())
}
