import { Context, type Effect, type JsonSchema, Schema } from "effect"

export interface ToolCall {
  /** May be empty or repeated as a provider returns it. The engine makes it unique before anything is recorded. */
  readonly id: string
  readonly name: string
  readonly input: Schema.Json
  /** The arguments as the model wrote them, when they were not a whole JSON object. Then `input` is `{}` and nothing runs. */
  readonly malformed?: string
}

export interface ReplyUsage {
  /** Every prompt token, cached or not. */
  readonly inputTokens: number
  readonly outputTokens: number
  /** The part of `inputTokens` that was read from the provider's cache. */
  readonly cachedTokens: number
  /** `null` when the price is unknown, never 0. */
  readonly costUsd: number | null
}

export interface Reply {
  /** The `LLMProvider.model` that wrote it. */
  readonly model: string
  readonly text: string
  readonly calls: ReadonlyArray<ToolCall>
  /** `cut` means that the model had more to say: it met an output limit, or the service paused the turn. */
  readonly stop: "end" | "cut" | "refusal"
  readonly usage: ReplyUsage
  /** Whatever the provider must be sent again, such as signed thinking. It is stored untouched and only `model` gets it. */
  readonly opaque?: Schema.Json
}

/** A reply with calls is always followed by one `tool` message for each, in the order of the calls. */
export type Message =
  | { readonly role: "user"; readonly text: string }
  | { readonly role: "assistant"; readonly reply: Reply }
  | { readonly role: "tool"; readonly callId: string; readonly text: string; readonly isError: boolean }

export interface ToolSignature {
  readonly name: string
  readonly description: string
  readonly inputSchema: JsonSchema.JsonSchema
}

export interface ModelRequest {
  readonly system: string
  readonly messages: ReadonlyArray<Message>
  readonly tools: ReadonlyArray<ToolSignature>
}

/** What a provider reports while it works on one request. Text shown before a retry is void. */
export interface ModelListener {
  readonly onText: (text: string) => Effect.Effect<void>
  readonly onRetry: (retry: ModelRetry) => Effect.Effect<void>
}

export interface ModelRetry {
  readonly attempt: number
  readonly delayMillis: number
  readonly message: string
}

/** Asking again will not help: a bad key, an unknown model, a request that the service refuses. */
export class ModelRejected extends Schema.TaggedError<ModelRejected>()("ModelRejected", { message: Schema.String }) {}

/** Asking again may help. `retryAfterMillis` is set when the service said how long to wait. */
export class ModelUnavailable extends Schema.TaggedError<ModelUnavailable>()("ModelUnavailable", {
  message: Schema.String,
  retryAfterMillis: Schema.optionalKey(Schema.Finite),
}) {}

/** The prompt does not fit the model's window. */
export class ModelOverflow extends Schema.TaggedError<ModelOverflow>()("ModelOverflow", { message: Schema.String }) {}

export type ModelError = ModelRejected | ModelUnavailable | ModelOverflow

export interface LLMProvider {
  /** As a user writes it, such as `anthropic/claude-sonnet-5-6`. */
  readonly model: string
  /** Whether replies will carry a cost. */
  readonly priced: boolean
  /** Prompt and reply together, in tokens, when it is known. */
  readonly contextWindow?: number
  readonly generate: (request: ModelRequest, listener: ModelListener) => Effect.Effect<Reply, ModelError>
}

export const LLMProvider: Context.Service<LLMProvider, LLMProvider> = Context.Service("theseus/LLMProvider")
