import { Effect, Layer, Option, Result } from "effect"
import { type BudgetDef, defineBudget } from "./budget.js"
import { type Dispatch, modelFault, patience } from "./dispatch.js"
import type { Halt } from "./halt.js"
import type { FieldNeeds } from "./internal/awaitable.js"
import { CurrentCall, makeEngine, type Provided, provided } from "./internal/engine.js"
import { claimOwnership, Ownership } from "./internal/ownership.js"
import { prompts } from "./internal/prompts.js"
import { leavingTime, supervise } from "./internal/supervise.js"
import { Journal } from "./journal.js"
import { inMemory } from "./memory.js"

/** What a run of this dispatch needs, read from all its fields and tools. */
export type DispatchNeeds<D extends Dispatch> = Exclude<FieldNeeds<D> | FieldNeeds<D["tools"][number]>, Journal>

export type AnswerOf<D extends Dispatch> = Effect.Success<ReturnType<D["output"]["decode"]>>

export interface DispatchOptions {
  /** Inside a mission: the thread to run on. A thread that exists is resumed, and one that answered is not run again. */
  readonly thread?: string
  /**
   * Inside a mission: a step limit of the thread's own, in place of the mission's. Such a thread is also stopped just
   * before the mission's time is up, so that running out of anything ends the thread and not the mission.
   */
  readonly steps?: number
  /** Outside a mission. Inside one, the mission's budget is shared. */
  readonly budget?: BudgetDef
}

/** Runs a dispatch on a task. Inside a mission it is a thread of that mission, and outside one it stores nothing. */
export const runDispatch = <D extends Dispatch>(
  dispatch: D,
  task: string,
  options: DispatchOptions = {},
): Effect.Effect<AnswerOf<D>, Halt, DispatchNeeds<D>> =>
  Effect.gen(function* () {
    const converseOn = (run: Ownership, thread: string, steps?: number) =>
      converse(run, thread, provided(dispatch), Effect.succeed(task), steps)
    const mission = yield* Effect.serviceOption(Ownership)
    if (Option.isSome(mission)) {
      const thread = yield* openThread(mission.value, options.thread)
      const [first] = mission.value.conversation(thread).messages
      if (options.thread !== undefined && first?.role === "user" && first.text !== task)
        return yield* Effect.die(new TypeError(`The thread "${thread}" has another task. Give each task its own.`))
      const talk = converseOn(mission.value, thread, options.steps)
      const isFree = options.steps === undefined || mission.value.conversation(thread).answer !== undefined
      return yield* isFree ? talk : leavingTime(mission.value, 5000, talk)
    }

    const store = yield* Layer.build(Layer.fresh(inMemory))
    const run = yield* claimOwnership("dispatch", defineBudget(options.budget)).pipe(
      Effect.provide(store),
      Effect.orDie,
    )
    return yield* supervise(run, converseOn(run, "main")).pipe(Effect.provideService(Ownership, run))
  }).pipe(Effect.scoped) as Effect.Effect<AnswerOf<D>, Halt>

/** A thread that a tool call opens is named after the call, so that a resumed call finds it again. */
const openThread = Effect.fnUntraced(function* (run: Ownership, name: string | undefined) {
  const parent = Option.getOrElse(yield* Effect.serviceOption(Journal), () => run.journal("main"))
  const call = yield* CurrentCall
  if (!call) return name ?? `${parent.thread}/${crypto.randomUUID().slice(0, 8)}`
  const thread = name ?? `${parent.thread}/${call.id}.${++call.dispatches}`
  yield* parent.record("dispatch.open", { callId: call.id, thread })
  return thread
})

/** Takes a thread from wherever it stands to an answer. An empty thread starts from the task. */
export const converse = Effect.fnUntraced(
  function* (
    run: Ownership,
    thread: string,
    dispatch: Provided,
    task: Effect.Effect<string, Halt, Journal>,
    steps?: number,
  ) {
    const { output } = dispatch
    const system = [dispatch.system, output.schema && prompts.answerAs(output.schema)].filter(Boolean).join("\n\n")
    const engine = makeEngine(run, thread, { ...dispatch, system }, steps)
    const conversation = run.conversation(thread)
    if (conversation.messages.length === 0) yield* engine.tell(yield* task)
    // A steer that came after the answer makes that answer stale.
    else if (conversation.answer !== undefined) yield* engine.sync()

    for (let tries = 1; ; tries++) {
      const text = conversation.answer ?? (yield* dispatch.run(engine)).text
      const answer = yield* Effect.result(output.decode(text))
      if (Result.isSuccess(answer)) {
        if (conversation.answer === undefined) yield* run.journal(thread).record("dispatch.answer", { text })
        return answer.success
      }
      if (tries === patience) return yield* modelFault(`The model gave no valid answer: ${answer.failure}`)
      yield* engine.tell(prompts.invalidAnswer(answer.failure))
    }
  },
  (effect, run, thread) =>
    effect.pipe(Effect.provideService(Journal, run.journal(thread)), Effect.provideService(CurrentCall, undefined)),
)
