import { Effect, Layer, Option, Schema } from "effect"
import { lift, messageOf } from "../internal/awaitable.js"
import { Ownership } from "../internal/ownership.js"
import { Journal } from "../journal.js"
import {
  LLMProvider,
  type ModelError,
  type ModelListener,
  ModelOverflow,
  ModelRejected,
  type ModelRequest,
  ModelUnavailable,
  type Reply,
  type ReplyUsage,
} from "../llm-provider.js"

export interface ScriptedReply extends Partial<Pick<Reply, "text" | "stop" | "opaque">> {
  readonly calls?: ReadonlyArray<{
    readonly name: string
    readonly input?: Schema.Json
    readonly id?: string
    readonly malformed?: string
  }>
  readonly usage?: Partial<ReplyUsage>
}

export type Script = (
  turn: number,
  request: ModelRequest,
) => ScriptedReply | PromiseLike<ScriptedReply> | Effect.Effect<ScriptedReply, ModelError>

/**
 * A model that plays a script. `turn` counts the replies that the thread already has, so one script serves missions
 * that run together, and a resumed mission goes on where it stood.
 */
export const scriptedModel = (script: Script): Layer.Layer<LLMProvider> =>
  Layer.succeed(LLMProvider, {
    model: "scripted",
    priced: false,
    generate: Effect.fnUntraced(function* (request: ModelRequest, listener: ModelListener) {
      const turn = yield* currentTurn(request)
      const {
        text = "",
        calls = [],
        stop = "end",
        usage,
        opaque,
      } = yield* lift(() => script(turn, request)).pipe(
        Effect.mapError((error) => (isModelError(error) ? error : new ModelRejected({ message: messageOf(error) }))),
      )
      if (text !== "") yield* listener.onText(text)
      return {
        model: "scripted",
        text,
        calls: calls.map((call) => ({ id: "", input: {}, ...call })),
        stop,
        usage: { inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: null, ...usage },
        ...(opaque !== undefined && { opaque }),
      }
    }),
  })

const isModelError = Schema.is(Schema.Union([ModelRejected, ModelUnavailable, ModelOverflow]))

// The request cannot be counted on, since `prepare` may have trimmed it.
const currentTurn = Effect.fnUntraced(function* ({ messages }: ModelRequest) {
  const running = Option.all([yield* Effect.serviceOption(Ownership), yield* Effect.serviceOption(Journal)])
  if (Option.isNone(running)) return messages.filter(({ role }) => role === "assistant").length
  const [run, { thread }] = running.value
  return run.conversation(thread).turns
})
