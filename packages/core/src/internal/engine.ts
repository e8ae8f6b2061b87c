import { Clock, Context, DateTime, Effect } from "effect"
import { exhausted, type Usage } from "../budget.js"
import type { Dispatch, Engine } from "../dispatch.js"
import { DispatchParked, DispatchStopped, type Halt, isHalt } from "../halt.js"
import { Journal } from "../journal.js"
import type { ModelError, ModelRequest, Reply, ToolCall } from "../llm-provider.js"
import { callTool, isReadonly, type Presentation } from "../tool.js"
import { exceeds } from "./chain.js"
import { cancelled, outOfBudget, paused } from "./mission-state.js"
import { type Ownership, steerMessages } from "./ownership.js"
import { prompts } from "./prompts.js"
import { toolSpan } from "./spans.js"

/** The tool call that the current fiber is in, whether a write is under way, and how many dispatches it has started. */
type CurrentCall = { readonly id: string; readonly writing: boolean; dispatches: number } | undefined

export const CurrentCall: Context.Reference<CurrentCall> = Context.Reference<CurrentCall>("theseus/CurrentCall", {
  defaultValue: () => undefined,
})

/** The runners' own types vouch for the services, so that in here a step needs none. */
export type Provided = Dispatch<unknown, never>

export const provided = (dispatch: Dispatch): Provided => dispatch as Provided

/** Wraps a dispatch's steps in everything that no spread may lose: the log, the budget, commands and crash safety. */
export const makeEngine = (run: Ownership, thread: string, dispatch: Provided, steps?: number): Engine => {
  const journal = run.journal(thread)
  const conversation = run.conversation(thread)
  const tools = new Map(dispatch.tools.map((tool) => [tool.name, tool]))
  const withJournal = Effect.provideService(Journal, journal)
  // What an earlier owner recorded and did not finish with. The first turn returns it and asks nothing.
  let inherited = conversation.abandoned ? undefined : conversation.pending

  const obey = Effect.suspend((): Effect.Effect<void, Halt> => {
    if (run.state().cancelled) return Effect.fail(new DispatchStopped(cancelled))
    if (run.state().paused) return Effect.fail(new DispatchParked(paused))
    return Effect.void
  })

  const checkBudget = Effect.suspend(
    () =>
      (steps === undefined
        ? outOfBudget(run.budget, run.state())
        : exhausted({ ...run.budget, steps }, run.state().charged, conversation.turns)) ?? Effect.void,
  )

  const recordResult = Effect.fnUntraced(function* ({ id, name }: ToolCall, shown: Presentation) {
    const presentation = isOversized(shown)
      ? failure(prompts.oversized(`${name} ran, but its output`))
      : { ...shown, text: shown.text.trim() === "" ? prompts.noOutput : shown.text.toWellFormed() }
    yield* journal.record("tool.result", { id, name, ...presentation })
    return presentation
  })

  /** No message may follow a call that has no result, even under a `run` that skipped it. */
  const closeOpenCalls = Effect.suspend(() =>
    Effect.forEach(conversation.pending?.calls ?? [], (call) => {
      const state = conversation.calls.get(call.id)
      if (typeof state === "object") return Effect.void
      const harmless = state === "asked" || isReadonly(tools.get(call.name))
      return recordResult(call, failure(harmless ? prompts.notRun : prompts.outcomeUnknown))
    }),
  )

  const tell = (text: string) => Effect.andThen(closeOpenCalls, journal.record("message.user", { text }))

  const sync = Effect.fnUntraced(function* (spent?: Usage) {
    if (spent) yield* Effect.andThen(journal.record("model.usage", spent), checkBudget)
    yield* Effect.andThen(run.takeCommands, obey)
    if (thread !== "main" || conversation.pending?.calls.length) return []
    const messages = steerMessages(run)
    yield* run.append(...messages)
    return messages.map(({ data }) => data.text)
  })

  // Or else a long outage would use up the time budget, one resume after another.
  const ask = Effect.fnUntraced(function* (request: ModelRequest) {
    const asked = yield* Clock.currentTimeMillis
    const discount = Effect.flatMap(Clock.currentTimeMillis, (now) =>
      journal.record("mission.sleep", { millis: now - asked }),
    )
    return yield* Effect.tapErrorTag(dispatch.ask(request), "ModelUnavailable", () => discount)
  })

  const turn = Effect.gen(function* () {
    const unfinished = inherited === conversation.pending ? inherited : undefined
    inherited = undefined
    if (unfinished) return unfinished

    yield* closeOpenCalls
    yield* sync()
    yield* checkBudget
    const { system, tools } = dispatch
    const request = yield* dispatch.prepare({ system, tools, messages: conversation.messages.slice() })
    const reply = admit(yield* ask(request), conversation.calls)
    yield* journal.record("model.reply", steps === undefined ? reply : { ...reply, apart: true })
    return reply
  }).pipe(
    Effect.catch((error) => (isHalt(error) ? Effect.fail(error) : haltOn(error, run.isFreshlyResumed()))),
    withJournal,
  ) as Effect.Effect<Reply, Halt>

  const invoke = Effect.fnUntraced(function* (tool: Provided["tools"][number], call: ToolCall) {
    yield* journal.record("tool.call", call)
    return yield* callTool(tool, call.input).pipe(
      Effect.catch((error) => (isHalt(error) ? Effect.fail(error) : Effect.succeed(failure(error.message)))),
      Effect.tap(({ isError }) => (isError ? Effect.annotateCurrentSpan("error.type", "tool_error") : Effect.void)),
      toolSpan(call),
      inCall(call, !isReadonly(tool)),
      withJournal,
    )
  })

  const call = Effect.fnUntraced(function* (call: ToolCall) {
    const state = conversation.calls.get(call.id)
    if (typeof state === "object") return state
    const tool = tools.get(call.name)
    if (state === "started" && !isReadonly(tool)) return yield* recordResult(call, failure(prompts.outcomeUnknown))
    if (!tool) return yield* recordResult(call, failure(prompts.unknownTool(call.name, [...tools.keys()])))
    if (call.malformed === oversized)
      return yield* recordResult(call, failure(prompts.oversized("Nothing was run: the input")))
    if (call.malformed !== undefined) return yield* recordResult(call, failure(prompts.malformed(call.name)))
    yield* obey
    // An `act` may change the input, but the id is what makes a write happen at most once.
    const acted = dispatch.act(call, ({ input }) => invoke(tool, { ...call, input }), tool)
    return yield* recordResult(call, yield* acted.pipe(inCall(call, false), withJournal))
  })

  const history = Effect.sync(() => conversation.messages.slice())
  return { system: dispatch.system, tools: dispatch.tools, history, turn, call, tell, sync }
}

const inCall = ({ id }: ToolCall, writing: boolean) =>
  Effect.provideService(CurrentCall, { id, writing, dispatches: 0 })

const failure = (text: string): Presentation => ({ text, isError: true })

/** A service that is unavailable is waited for. The provider has already sat out the shortest faults. */
const haltOn = Effect.fnUntraced(function* (error: ModelError, freshlyResumed: boolean) {
  const wait = (error._tag === "ModelUnavailable" && error.retryAfterMillis) || 0
  const { message } = error
  if (wait >= 60_000) {
    const until = DateTime.formatIso(DateTime.addDuration(yield* DateTime.now, Math.min(wait, longestWait)))
    return yield* new DispatchParked({ kind: "quota", message, until })
  }
  if (error._tag === "ModelUnavailable") return yield* new DispatchParked({ kind: "provider", message, backoff: true })
  // Neither an unpaid bill nor resuming with a stale key may cost the mission.
  if (error._tag === "ModelRejected" && (freshlyResumed || error.billing))
    return yield* new DispatchParked({ kind: "provider", message })
  return yield* new DispatchStopped({ kind: "model", message })
})

const longestWait = 31 * 24 * 3600e3

const isOversized = (value: unknown): boolean => exceeds(JSON.stringify(value), 4 * 2 ** 20)

const oversized = "(larger than the limit)"

/** Makes a reply fit to record. Some servers number calls from 0 in every reply, and some give no id at all. */
const admit = (reply: Reply, earlier: ReadonlyMap<string, unknown>): Reply => {
  const fresh = new Set<string>()
  const calls = reply.calls.map((call) => {
    let id = call.id
    for (let n = earlier.size + fresh.size; id === "" || earlier.has(id) || fresh.has(id); n++) id = `call_${n}`
    fresh.add(id)
    return isOversized(call) ? { id, name: call.name, input: {}, malformed: oversized } : { ...call, id }
  })
  return { ...reply, calls }
}
