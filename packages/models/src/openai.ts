import { Hash, type Layer, type Schema } from "effect"
import type OpenAI from "openai"
import type { LLMProvider, ModelRequest, Reply, ToolCall } from "#core"
import type { ClientOptions } from "./connection.js"
import type { ModelConfigError } from "./endpoint.js"
import { resultText, toTurns } from "./history.js"
import { openaiClient } from "./openai-client.js"
import { isBlank, type Part, type RawCall } from "./parts.js"
import { type ModelOptions, providerLayer, type ReplyStream } from "./provider.js"
import { parametersOf } from "./tool-schemas.js"

type Body = OpenAI.Responses.ResponseCreateParamsStreaming
type InputItem = OpenAI.Responses.ResponseInputItem
type OutputItem = OpenAI.Responses.ResponseOutputItem

/** OpenAI's Responses API, with nothing stored on its side. Reads `OPENAI_API_KEY` and `OPENAI_BASE_URL`. */
export const openai = (options: ModelOptions): Layer.Layer<LLMProvider, ModelConfigError> =>
  providerLayer(options, {
    name: "openai",
    endpoint: {
      keyVariable: "OPENAI_API_KEY",
      keyRequired: true,
      urlVariable: "OPENAI_BASE_URL",
      url: "https://api.openai.com/v1",
    },
    seller: "openai",
    idleTimeout: "10 minutes",
    encode: (request) => openaiRequest(request, options),
    stream,
  })

export const openaiRequest = ({ system, messages, tools }: ModelRequest, options: ModelOptions): Body => ({
  model: options.model,
  stream: true,
  store: false,
  include: ["reasoning.encrypted_content"],
  // Requests that open alike are routed to the same cache.
  prompt_cache_key: `theseus-${Hash.string(JSON.stringify([system, messages[0]])) >>> 0}`,
  ...(options.maxOutputTokens !== undefined && { max_output_tokens: options.maxOutputTokens }),
  ...(!isBlank(system) && { instructions: system }),
  ...(tools.length > 0 && {
    tools: tools.map((tool) => ({
      type: "function",
      name: tool.name,
      description: tool.description,
      parameters: parametersOf(tool),
      // Strict mode would make every optional field required.
      strict: false,
    })),
  }),
  input: toTurns(messages, `openai/${options.model}`, /^[\w-]{1,64}$/).flatMap((turn): Array<InputItem> => {
    if (turn.role === "assistant") return turn.parts.map(toItem)
    if (turn.role === "user") return [{ role: "user", content: turn.text }]
    return [{ type: "function_call_output", call_id: turn.callId, output: resultText(turn) }]
  }),
})

const toItem = (part: Part<ToolCall>): InputItem => {
  if (part.type === "sealed") return part.value as unknown as InputItem
  if (part.type === "text") return assistantMessage(part.text, part.extra) as unknown as InputItem
  const { id, name, input } = part.call
  return { ...part.extra, type: "function_call", call_id: id, name, arguments: JSON.stringify(input) }
}

/** The API has two forms: a message that it wrote, known by its id, and plain text. */
const assistantMessage = (text: string, extra?: Schema.JsonObject): Schema.JsonObject => ({
  ...extra,
  type: "message",
  role: "assistant",
  ...(extra?.id === undefined
    ? { content: text }
    : { status: "completed", content: [{ type: "output_text", text, annotations: [] }] }),
})

async function* stream(body: Body, options: ClientOptions): ReplyStream {
  const client = await openaiClient(options)
  const finished: Array<OutputItem> = []

  for await (const event of await client.responses.create(body)) {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        yield event.delta
        break
      case "response.output_item.done":
        finished.push(event.item)
        break
      case "error":
        throw failure(event)
      case "response.failed":
        throw failure(event.response.error ?? { message: "the response failed" })
      case "response.completed":
      case "response.incomplete": {
        const { output, usage } = event.response
        // An item that was cut off may appear only here, and some gateways list none here.
        const items = output?.length > finished.length ? output : finished
        const tokens = usage && {
          input: usage.input_tokens,
          cacheRead: usage.input_tokens_details?.cached_tokens ?? 0,
          cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
          output: usage.output_tokens,
        }
        return { parts: toParts(items), stop: stopOf(event.response, items), tokens: tokens ?? undefined }
      }
    }
  }
  return undefined
}

/** In the shape of the SDK's own errors. */
const failure = (error: { readonly message: string }): Error => Object.assign(new Error(error.message), { error })

const stopOf = (response: OpenAI.Responses.Response, items: ReadonlyArray<OutputItem>): Reply["stop"] => {
  const refused = items.some((item) => item.type === "message" && item.content.some(({ type }) => type === "refusal"))
  if (refused || response.incomplete_details?.reason === "content_filter") return "refusal"
  return response.status === "incomplete" ? "cut" : "end"
}

const textOf = (message: OpenAI.Responses.ResponseOutputMessage): string =>
  message.content.map((content) => (content.type === "refusal" ? content.refusal : content.text)).join("")

const toParts = (items: ReadonlyArray<OutputItem>): Array<Part<RawCall>> => {
  const said = (item: OutputItem | undefined) => item?.type !== "message" || !isBlank(textOf(item))
  // Item ids tie reasoning to what follows it, so they go back together or not at all.
  const linked =
    items.some((item) => item.type === "reasoning") &&
    items.every((item, index) => item.type !== "reasoning" || (item.encrypted_content && said(items[index + 1])))
  const answered = items.some((item) => item.type === "message" && item.phase === "final_answer" && said(item))

  return items.filter(said).flatMap((item): Array<Part<RawCall>> => {
    const link = linked && item.id ? { id: item.id } : {}
    switch (item.type) {
      case "reasoning":
        return linked ? [{ type: "sealed", value: item as unknown as Schema.JsonObject }] : []
      case "function_call": {
        const call = { id: item.call_id ?? "", name: item.name, arguments: item.arguments ?? "" }
        return [{ type: "call", call, extra: link }]
      }
      case "message": {
        const extra = { ...link, ...(item.phase && { phase: item.phase }) }
        // Commentary goes back to the model, but is no part of an answer, which may have to parse as JSON.
        return answered && item.phase === "commentary"
          ? [{ type: "sealed", value: assistantMessage(textOf(item), extra) }]
          : [{ type: "text", text: textOf(item), extra }]
      }
      default:
        return []
    }
  })
}
