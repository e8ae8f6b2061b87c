import { Effect, Option, Result, Schema } from "effect"
import type { Dispatch } from "../dispatch.js"
import { dataIn, type EventType } from "../events.js"
import { DispatchStopped } from "../halt.js"
import { applyTrim, bytesOf, planTrim, squeeze, Trim, untrimmed } from "../internal/trim.js"
import { Journal } from "../journal.js"
import { LLMProvider, type ModelRequest } from "../llm-provider.js"

export interface ContextLimit {
  /** The window to keep within. The model's own, when it is known, holds as well. With neither, 128,000. */
  readonly tokens?: number | undefined
  /** Tools whose calls and results always stay, as the goal and every other message from a person do. */
  readonly keep?: ReadonlyArray<string>
}

/** The share of the window that a prompt may fill. The rest is for the reply, and for error in the estimate. */
const full = 0.85

/** A little fewer than code and prose come to. What the service counts overrules it, where that is fewer still. */
const bytesPerToken = 3.5

/** In tokens, where nothing says how large the window is. A smaller one shows when the service refuses a prompt. */
const workingWindow = 128_000

const shrinkTries = 4

/**
 * Keeps the prompt within the model's window, with no model call. Old output is masked seldom and in large batches,
 * since between two trims each request only adds to the last and so hits the provider's cache. The Capsule keeps it all.
 */
export const withContextLimit = <D extends Dispatch>(dispatch: D, { tokens, keep = [] }: ContextLimit = {}): D => ({
  ...dispatch,

  prepare: Effect.fnUntraced(function* (history: ModelRequest) {
    const request = yield* dispatch.prepare(history)
    const journal = yield* Journal
    const trim = (yield* latest("context.trim", Trim)) ?? untrimmed
    const view = applyTrim(request, trim, keep)

    const model = Option.getOrUndefined(yield* Effect.serviceOption(LLMProvider))
    const window = Math.min(tokens ?? Infinity, model?.contextWindow ?? Infinity)
    const working = window < Infinity ? window : workingWindow
    const refused = (yield* latest("context.overflow", Overflow))?.bytes ?? Infinity
    const room = full * Math.min(working * density(view, trim.length < request.messages.length), refused)
    if (bytesOf(view) <= room) return view

    const next = planTrim(request, room, keep)
    const trimmed = squeeze(applyTrim(request, next, keep), room)
    const least = Math.ceil(bytesOf(trimmed) / bytesPerToken)
    if (least > window) {
      const message = `The prompt cannot be cut below about ${least} tokens, and the context window is ${window}.`
      return yield* new DispatchStopped({ kind: "budget", message })
    }
    return yield* Effect.as(journal.record("context.trim", next), trimmed)
  }),

  // Only the service knows for certain. What it refuses is cut down at once, and sets the window from then on.
  ask: Effect.fnUntraced(function* (prepared: ModelRequest) {
    let request = prepared
    for (let tries = 0; ; tries++) {
      const reply = yield* Effect.result(dispatch.ask(request))
      if (Result.isSuccess(reply) || reply.failure._tag !== "ModelOverflow") return yield* Effect.fromResult(reply)
      const bytes = bytesOf(request)
      request = squeeze(applyTrim(request, planTrim(request, bytes / 2, keep), keep), bytes / 2)
      if (tries === shrinkTries || bytesOf(request) >= bytes) return yield* reply.failure
      yield* (yield* Journal).record("context.overflow", { bytes })
    }
  }),
})

const Overflow = Schema.Struct({ bytes: Schema.Finite })

const latest = <A>(type: EventType, schema: Schema.Codec<A>) =>
  Journal.use(({ recall, thread }) =>
    Effect.map(
      recall(type),
      (all) => dataIn(all.filter((event) => event.thread === thread).slice(-1), type, schema)[0],
    ),
  )

/** Bytes to a token. The last reply's count can be used only if that reply was asked for under the same trim. */
const density = (view: ModelRequest, answeredSinceTrim: boolean): number => {
  const index = view.messages.findLastIndex(({ role }) => role === "assistant")
  const last = view.messages[index]
  if (!answeredSinceTrim || last?.role !== "assistant") return bytesPerToken
  const counted = bytesOf({ ...view, messages: view.messages.slice(0, index) }) / last.reply.usage.inputTokens
  return Math.max(1, Math.min(bytesPerToken, counted))
}
