import { Context, type Effect, type JsonSchema, Schema } from "effect"

export class ToolCall extends Schema.Opaque<ToolCall>()(
  Schema.Struct({
    /** May be empty or repeated as a provider returns it. The engine makes it unique before anything is recorded. */
    id: Schema.String,
    name: Schema.String,
    input: Schema.Json,
    /** The arguments as the model wrote them, when they were not a whole JSON object. Then `input` is `{}` and nothing runs. */
    malformed: Schema.optionalKey(Schema.String),
  }),
) {}

export class ReplyUsage extends Schema.Opaque<ReplyUsage>()(
  Schema.Struct({
    /** Every prompt token, cached or not. */
    inputTokens: Schema.Finite,
    outputTokens: Schema.Finite,
    /** The part of `inputTokens` that was read from the provider's cache. */
    cachedTokens: Schema.Finite,
    /** `null` when the price is unknown, never 0. */
    costUsd: Schema.NullOr(Schema.Finite),
    /** Set when the service counted nothing, so that the tokens were worked out from the size of the text. */
    estimated: Schema.optionalKey(Schema.Literal(true)),
  }),
) {}

export class Reply extends Schema.Opaque<Reply>()(
  Schema.Struct({
    /** The `LLMProvider.model` that wrote it. */
    model: Schema.String,
    text: Schema.String,
    calls: Schema.Array(ToolCall),
    /** `cut` means that the model had more to say: it met an output limit, or the service paused the turn. */
    stop: Schema.Literals(["end", "cut", "refusal"]),
    usage: ReplyUsage,
    /** Whatever the provider must be sent again, such as signed thinking. It is stored untouched and only `model` gets it. */
    opaque: Schema.optionalKey(Schema.Json),
  }),
) {}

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

export class ModelRetry extends Schema.Opaque<ModelRetry>()(
  Schema.Struct({ attempt: Schema.Finite, delayMillis: Schema.Finite, message: Schema.String }),
) {}

/** Asking again will not help: a bad key, an unknown model, a request that the service refuses. */
export class ModelRejected extends Schema.TaggedError<ModelRejected>()("ModelRejected", {
  message: Schema.String,
  /** Set when the account cannot pay. The mission then waits for a person, and does not fail. */
  billing: Schema.optionalKey(Schema.Boolean),
}) {}

/** Asking again may help. `retryAfterMillis` is set when the service said how long to wait. */
export class ModelUnavailable extends Schema.TaggedError<ModelUnavailable>()("ModelUnavailable", {
  message: Schema.String,
  retryAfterMillis: Schema.optionalKey(Schema.Finite),
}) {}

/** The prompt does not fit the model's window. */
export class ModelOverflow extends Schema.TaggedError<ModelOverflow>()("ModelOverflow", { message: Schema.String }) {}

export type ModelError = ModelRejected | ModelUnavailable | ModelOverflow

export interface LLMProvider {
  /** As a user writes it, such as `anthropic/claude-sonnet-5-5`. */
  readonly model: string
  /** Whether replies will carry a cost. */
  readonly priced: boolean
  /** Prompt and reply together, in tokens, when it is known. */
  readonly contextWindow?: number
  readonly generate: (request: ModelRequest, listener: ModelListener) => Effect.Effect<Reply, ModelError>
}

export const LLMProvider: Context.Service<LLMProvider, LLMProvider> = Context.Service("theseus/LLMProvider")
