import { Deferred, Effect, Option, Queue, type Scope, ScopedRef } from "effect"
import {
  type LLMProvider,
  type Message,
  type ModelListener,
  ModelRejected,
  type ModelRequest,
  type Reply,
  type Tool,
} from "#core"
import type { System, Workspace } from "#workspace"
import { faultOf } from "./faults.js"
import type { Host, LaunchOptions, Tokens } from "./host.js"
import { type Asked, type Signals, startHost } from "./process.js"
import { retell, retellEnd } from "./retell.js"

/** A host on this machine, and the model that it is asked to use. */
export interface Worker extends Pick<LaunchOptions, "path" | "model"> {
  readonly host: Host
  /** As the user wrote it. */
  readonly ref: string
}

const none: Tokens = { inputTokens: 0, outputTokens: 0, cachedTokens: 0 }

const plus = (a: Tokens, b: Tokens, sign = 1): Tokens => ({
  inputTokens: Math.max(0, a.inputTokens + sign * b.inputTokens),
  outputTokens: Math.max(0, a.outputTokens + sign * b.outputTokens),
  cachedTokens: Math.max(0, a.cachedTokens + sign * b.cachedTokens),
})

/** Calls that a host makes together arrive one by one. */
const together = "50 millis"

/**
 * A running host, seen as a model: its calls to the private server are a reply, and they stay open until the next
 * request brings their results. Any other news, such as a steer or a verdict, restarts it on its own saved
 * conversation, and so does a resume.
 */
export const openSession = Effect.fnUntraced(function* (
  { host, ref, ...options }: Worker,
  tools: ReadonlyArray<Tool>,
): Effect.fn.Return<LLMProvider["generate"], never, System | Workspace | Scope.Scope> {
  const services = yield* Effect.context<System | Workspace>()
  const running = yield* ScopedRef.make<Signals | undefined>(() => undefined)
  let asked: Array<Asked> = []
  let session: string | undefined

  const start = Effect.fnUntraced(function* (system: string, saved: string | undefined, message: string) {
    // Two processes must not write one conversation, so the last is gone before the next begins.
    yield* ScopedRef.set(running, Effect.undefined)
    session = undefined
    yield* ScopedRef.set(running, startHost(host, { ...options, system, session: saved }, tools, message)).pipe(
      Effect.mapError(({ message }) => new ModelRejected({ message: `${host.title} cannot be started: ${message}` })),
    )
  })

  const nextReply = Effect.fnUntraced(function* (history: ReadonlyArray<Message>, listener: ModelListener) {
    const signals = (yield* ScopedRef.get(running)) as Signals
    let [text, usage, writing, resetsAt] = ["", none, false, 0]
    asked = []
    while (true) {
      const take = Queue.take(signals)
      const next = yield* asked.length > 0 && !writing ? Effect.timeoutOption(take, together) : Effect.asSome(take)
      if (Option.isNone(next)) break
      const signal = next.value
      if (signal.failed !== undefined) return yield* Effect.flatMap(faultOf(host, signal.failed, resetsAt), Effect.fail)
      session = signal.session ?? session
      writing = signal.writing ?? writing
      resetsAt = signal.resetsAt ?? resetsAt
      usage = signal.total ? plus(signal.total, spentIn(session, history), -1) : plus(usage, signal.spent ?? none)
      text = signal.retry ? "" : signal.answer || text + (signal.text ?? "")
      if (signal.text) yield* listener.onText(signal.text)
      if (signal.retry) yield* listener.onRetry(signal.retry)
      if (signal.asked) asked.push(signal.asked)
      if (signal.answer !== undefined) break
    }
    return {
      model: ref,
      text: text.trim(),
      calls: asked.map(({ call }) => call),
      stop: "end",
      usage: { ...usage, costUsd: null },
      opaque: session ?? null,
    } satisfies Reply
  })

  return Effect.fnUntraced(function* ({ system, messages }: ModelRequest, listener: ModelListener) {
    const at = messages.findLastIndex(({ role }) => role === "assistant")
    const news = messages.slice(at + 1)
    const results = news.filter((message) => message.role === "tool")
    if (asked.length > 0 && results.length === news.length) {
      for (const [index, { text, isError }] of results.entries())
        yield* Deferred.succeed((asked[index] as Asked).result, { content: [{ type: "text", text }], isError })
      return yield* nextReply(messages, listener)
    }

    const afresh = Effect.andThen(
      Effect.suspend(() => start(system, undefined, retell(messages))),
      nextReply(messages, listener),
    )
    const saved = sessionOf(messages[at])
    if (saved === undefined) return yield* afresh
    return yield* start(system, saved, retellEnd(messages)).pipe(
      Effect.andThen(nextReply(messages, listener)),
      // Its conversation is on another machine, or has been cleared away. The Capsule has all that was said.
      Effect.catchIf(
        () => session === undefined,
        () => afresh,
      ),
    )
  }, Effect.provide(services))
})

const sessionOf = (message: Message | undefined): string | undefined =>
  message?.role === "assistant" && typeof message.reply.opaque === "string" ? message.reply.opaque : undefined

const spentIn = (session: string | undefined, history: ReadonlyArray<Message>): Tokens =>
  history.reduce(
    (sum, message) =>
      message.role === "assistant" && sessionOf(message) === session ? plus(sum, message.reply.usage) : sum,
    none,
  )
