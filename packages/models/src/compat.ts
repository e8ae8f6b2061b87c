import type { Layer } from "effect"
import type OpenAI from "openai"
import type { LLMProvider, ModelRequest, ToolCall } from "#core"
import { readChunks } from "./compat-chunks.js"
import type { ClientOptions } from "./connection.js"
import type { ModelConfigError } from "./endpoint.js"
import { resultText, toTurns } from "./history.js"
import { openaiClient } from "./openai-client.js"
import { isBlank, type Part } from "./parts.js"
import { type ModelOptions, providerLayer, type ReplyStream, type Service } from "./provider.js"
import { parametersOf } from "./tool-schemas.js"

type Body = OpenAI.ChatCompletionCreateParamsStreaming
type ChatMessage = OpenAI.ChatCompletionMessageParam

/** Any server that speaks Chat Completions. Reads `THESEUS_BASE_URL` and, if it is set, `THESEUS_API_KEY`. */
export const compat = (options: ModelOptions): Layer.Layer<LLMProvider, ModelConfigError> =>
  providerLayer(options, chatCompletions(options, "compat"))

export const chatCompletions = (options: ModelOptions, name: string, url?: string): Service<Body> => ({
  name,
  endpoint: {
    keyVariable: "THESEUS_API_KEY",
    keyRequired: false,
    urlVariable: "THESEUS_BASE_URL",
    ...(url && { url }),
  },
  // A model on a CPU says nothing while it reads the prompt.
  idleTimeout: "30 minutes",
  encode: (request) => compatRequest(request, options, name),
  stream,
})

export const compatRequest = (
  { system, messages, tools }: ModelRequest,
  options: ModelOptions,
  name = "compat",
): Body => ({
  model: options.model,
  stream: true,
  stream_options: { include_usage: true },
  ...(options.maxOutputTokens !== undefined && { max_tokens: options.maxOutputTokens }),
  ...(tools.length > 0 && {
    tools: tools.map((tool) => ({
      type: "function",
      function: { name: tool.name, description: tool.description, parameters: withoutLargeBounds(parametersOf(tool)) },
    })),
  }),
  messages: [
    ...(isBlank(system) ? [] : [{ role: "system", content: system } as const]),
    // A server's own ids go back as they are, since some models read the tool's name from them.
    ...toTurns(messages, `${name}/${options.model}`, /\S/).map((turn): ChatMessage => {
      if (turn.role === "assistant") return assistantMessage(turn.parts)
      if (turn.role === "user") return { role: "user", content: turn.text }
      return { role: "tool", tool_call_id: turn.callId, content: resultText(turn) }
    }),
  ],
})

/** llama.cpp unrolls a bound into its grammar, and drops the whole grammar if one is large. The tool still checks it. */
const withoutLargeBounds = <Parameters>(schema: Parameters): Parameters =>
  JSON.parse(JSON.stringify(schema), (keyword, value) =>
    /^(min|max)(Length|Items)$/.test(keyword) && value >= 1000 ? undefined : value,
  )

const assistantMessage = (parts: ReadonlyArray<Part<ToolCall>>): ChatMessage => {
  const message: OpenAI.ChatCompletionAssistantMessageParam = { role: "assistant", content: null }
  for (const part of parts) {
    if (part.type === "sealed") {
      Object.assign(message, part.value)
    } else if (part.type === "text") {
      message.content = part.text
    } else {
      const { id, name, input } = part.call
      message.tool_calls ??= []
      message.tool_calls.push({
        ...part.extra,
        id,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      })
    }
  }
  return message
}

async function* stream(body: Body, options: ClientOptions): ReplyStream {
  // The SDK ends a stream alike whether it was closed or cut.
  let tail = ""
  const keepTail = () =>
    new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, output) => {
        tail = (tail + new TextDecoder().decode(chunk.subarray(-200))).slice(-200)
        output.enqueue(chunk)
      },
    })
  const fetch: ClientOptions["fetch"] = async (url, init) => {
    const response = await options.fetch(url, init)
    return new Response(response.body?.pipeThrough(keepTail()), response)
  }
  const client = await openaiClient({ ...options, fetch })
  return yield* readChunks(await client.chat.completions.create(body), () => /^data: ?\[DONE\]/m.test(tail))
}
