import type Anthropic from "@anthropic-ai/sdk"
import type { Layer } from "effect"
import type { LLMProvider, ModelRequest, Reply, ToolCall } from "#core"
import type { ClientOptions } from "./connection.js"
import type { ModelConfigError } from "./endpoint.js"
import { toTurns } from "./history.js"
import { isBlank, type Part, type RawCall } from "./parts.js"
import { type ModelOptions, providerLayer, type ReplyStream } from "./provider.js"
import { parametersOf } from "./tool-schemas.js"

type Body = Anthropic.MessageCreateParamsStreaming

/** Anthropic's Messages API. Reads `ANTHROPIC_API_KEY` and `ANTHROPIC_BASE_URL`. */
export const anthropic = (options: ModelOptions): Layer.Layer<LLMProvider, ModelConfigError> =>
  providerLayer(options, {
    name: "anthropic",
    endpoint: {
      keyVariable: "ANTHROPIC_API_KEY",
      keyRequired: true,
      gatewayKeyHeader: "x-api-key",
      urlVariable: "ANTHROPIC_BASE_URL",
      url: "https://api.anthropic.com",
    },
    seller: "anthropic",
    idleTimeout: "10 minutes",
    encode: (request) => anthropicRequest(request, options),
    stream,
  })

export const anthropicRequest = ({ system, messages, tools }: ModelRequest, options: ModelOptions): Body => {
  const sent: Array<{ role: "user" | "assistant"; content: Array<Anthropic.ContentBlockParam> }> = []
  const add = (role: "user" | "assistant", ...content: Array<Anthropic.ContentBlockParam>): void => {
    const last = sent.at(-1)
    if (last?.role === role) last.content.push(...content)
    else sent.push({ role, content })
  }
  for (const turn of toTurns(messages, `anthropic/${options.model}`, /^[\w-]+$/)) {
    if (turn.role === "assistant") add("assistant", ...turn.parts.map(toBlock))
    else if (turn.role === "user") add("user", { type: "text", text: turn.text })
    else add("user", { type: "tool_result", tool_use_id: turn.callId, content: turn.text, is_error: turn.isError })
  }

  const cache_control = { type: "ephemeral" } as const
  return {
    model: options.model,
    max_tokens: options.maxOutputTokens ?? 32_000,
    stream: true,
    // This breakpoint follows the conversation. The one on the system prompt is shared between missions.
    cache_control,
    ...(!isBlank(system) && { system: [{ type: "text", text: system, cache_control }] }),
    ...(tools.length > 0 && {
      tools: tools.map((tool) => ({
        name: tool.name,
        description: tool.description,
        input_schema: parametersOf(tool),
      })),
    }),
    messages: sent as Body["messages"],
  }
}

const toBlock = (part: Part<ToolCall>): Anthropic.ContentBlockParam => {
  if (part.type === "text") return { type: "text", text: part.text }
  if (part.type === "call") return { type: "tool_use", ...part.call }
  return part.value as unknown as Anthropic.ContentBlockParam
}

const open = async (body: Body, options: ClientOptions): Promise<AsyncIterable<Anthropic.RawMessageStreamEvent>> => {
  const { Anthropic } = await import("@anthropic-ai/sdk")
  const { messages } = new Anthropic({ ...options, webhookKey: null, streamIdleTimeout: null, openTelemetry: false })
  try {
    return await messages.create(body)
  } catch (error) {
    if (!String(error).includes("prefix_mismatch_behavior")) throw error
    // Newer models bind thinking to all that came before it, so trimming a history voids it. Only they take this setting.
    const thinking = { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } } as const
    const headers = { "anthropic-beta": "thinking-binding-controls-2026-08-01" }
    return await messages.create({ ...body, thinking }, { headers })
  }
}

const stops: Partial<Record<Anthropic.StopReason, Reply["stop"]>> = {
  max_tokens: "cut",
  pause_turn: "cut",
  model_context_window_exceeded: "cut",
  refusal: "refusal",
}

/** Reads raw events, because the SDK's own accumulator completes JSON that was cut short. */
async function* stream(body: Body, client: ClientOptions): ReplyStream {
  const blocks = new Map<number, { block: Anthropic.ContentBlock; json: string }>()
  let usage: Partial<Anthropic.MessageDeltaUsage> = {}
  let stop: Reply["stop"] = "end"
  let why = ""

  for await (const event of await open(body, client)) {
    if (event.type === "message_start") {
      usage = event.message.usage
    } else if (event.type === "content_block_start") {
      blocks.set(event.index, { block: event.content_block, json: "" })
      if (event.content_block.type === "text") yield event.content_block.text
    } else if (event.type === "content_block_delta") {
      const entry = blocks.get(event.index)
      if (entry === undefined) return undefined
      const { block } = entry
      const { delta } = event
      if (delta.type === "input_json_delta") entry.json += delta.partial_json
      if (delta.type === "thinking_delta" && block.type === "thinking") block.thinking += delta.thinking
      if (delta.type === "signature_delta" && block.type === "thinking") block.signature = delta.signature
      if (delta.type === "text_delta" && block.type === "text") {
        block.text += delta.text
        yield delta.text
      }
    } else if (event.type === "message_delta") {
      stop = stops[event.delta.stop_reason ?? "end_turn"] ?? "end"
      const { explanation, category } = event.delta.stop_details ?? {}
      why = [explanation, category && `(${category})`].filter(Boolean).join(" ")
      // These counts are totals, and null where they have not changed.
      usage = { ...usage, ...Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, n]) => n !== null)) }
    } else if (event.type === "message_stop") {
      const cacheRead = usage.cache_read_input_tokens ?? 0
      const cacheWrite = usage.cache_creation_input_tokens ?? 0
      const input = (usage.input_tokens ?? 0) + cacheRead + cacheWrite
      const tokens = { input, cacheRead, cacheWrite, output: usage.output_tokens ?? 0 }
      const parts = [...blocks.values()].flatMap(({ block, json }) => toParts(block, json))
      return { parts: why ? [...parts, { type: "text", text: why }] : parts, stop, tokens }
    }
  }
  return undefined
}

const toParts = (block: Anthropic.ContentBlock, json: string): Array<Part<RawCall>> => {
  switch (block.type) {
    case "text":
      return [{ type: "text", text: block.text }]
    case "tool_use": {
      // Some gateways send the whole input with the block, and no deltas.
      const given = Object.keys(block.input ?? {}).length > 0 ? JSON.stringify(block.input) : ""
      return [{ type: "call", call: { id: block.id ?? "", name: block.name, arguments: json || given } }]
    }
    case "thinking":
      // Thinking that was cut off has no signature and would be refused.
      return block.signature ? [{ type: "sealed", value: { ...block } }] : []
    case "redacted_thinking":
      return [{ type: "sealed", value: { ...block } }]
    default:
      return []
  }
}
