import { Effect, Predicate, Result, Schema } from "effect"
import { type Budget, type BudgetDef, defineBudget } from "./budget.js"
import { Capsule, type CapsuleError } from "./capsule.js"
import { converse, type Dispatch, type DispatchNeeds } from "./dispatch.js"
import { draft } from "./events.js"
import { type DispatchParked, DispatchStopped, type Halt, isHalt } from "./halt.js"
import { type Awaitable, type FieldNeeds, lift, messageOf, type Needs } from "./internal/awaitable.js"
import type { Provided } from "./internal/engine.js"
import { prompts } from "./internal/prompts.js"
import { claimRun, Run, supervise } from "./internal/run.js"
import { Journal } from "./journal.js"
import { type MissionResult, resultOf } from "./mission-result.js"
import type { RuntimeBus } from "./runtime-bus.js"
import { type Criterion, type CriterionResult, decide, type Evidence, type Verdict } from "./verdict.js"

/** What a mission promises. The steps are handed it, so that they see what a spread has put there. */
export interface Terms<C extends Criterion = Criterion> {
  readonly goal: string
  readonly criteria: ReadonlyArray<C>
  /** The least evidence that earns `done`. */
  readonly require: Evidence
}

/** A goal, its criteria and budget, and the verdict. What `open` and `close` return is stored, so it must be JSON. */
export interface Mission<R = unknown, C extends Criterion = Criterion, Opened = unknown, D extends Dispatch = Dispatch>
  extends Terms<C> {
  readonly budget: Budget
  readonly dispatch: D
  /** Stored, so that another process can build this mission again. */
  readonly spec: Schema.Json
  /** Takes the baseline, before any work. */
  open(terms: Terms<C>): Effect.Effect<Opened, Halt, R | Journal>
  /** Writes the agent's first message. */
  brief(terms: Terms<C>, opened: Opened): Effect.Effect<string, Halt, R | Journal>
  /** Decides, each time that the agent answers. */
  verify(terms: Terms<C>, opened: Opened, answer: unknown): Effect.Effect<Verdict, Halt, R | Journal>
  /** Runs on every ending, after the verdict is stored. A crash may make it run again. */
  close(verdict: Verdict): Effect.Effect<unknown, Halt, R | Journal>
}

/** A criterion that is a function of the program's own. */
export interface Check<R = unknown> extends Criterion {
  readonly check: Effect.Effect<CheckResult, Halt, R>
}

export interface CheckResult {
  readonly pass: boolean
  readonly detail?: string
}

export interface CheckDef {
  readonly name: string
  /** A check that throws has failed, and its message is the detail. */
  readonly check: () => Awaitable<boolean | CheckResult>
}

export interface MissionDef<C extends CheckDef, D extends Dispatch> {
  readonly goal: string
  readonly criteria?: ReadonlyArray<C>
  readonly dispatch: D
  readonly require?: Evidence
  readonly budget?: BudgetDef
  readonly spec?: Schema.Json
}

export const defineMission = <D extends Dispatch, Def extends CheckDef = never>(
  def: MissionDef<Def, D>,
): Mission<never, Check<Needs<Def["check"]>>, ReadonlyArray<boolean>, D> => {
  if (def.goal.trim() === "") throw new TypeError("A mission needs a goal.")
  return {
    goal: def.goal,
    criteria: (def.criteria ?? []).map(defineCheck) as Array<Check<Needs<Def["check"]>>>,
    require: def.require ?? "judged",
    budget: defineBudget(def.budget),
    dispatch: def.dispatch,
    spec: def.spec ?? null,
    open: ({ criteria }) => Effect.map(runChecks(criteria, "before"), (results) => results.map(({ pass }) => pass)),
    brief: ({ goal, criteria }) => Effect.succeed(prompts.brief(goal, criteria)),
    verify: Effect.fnUntraced(function* ({ criteria, require }, passedBefore) {
      const results = (yield* runChecks(criteria, "after")).map(
        ({ name, kind, pass, detail }, index): CriterionResult => ({
          name,
          kind,
          before: passedBefore[index] === false ? "fail" : "pass",
          after: pass ? "pass" : "fail",
          detail,
        }),
      )
      const flipped = results.some(({ before }) => before === "fail")
      return decide(results, flipped ? "checked" : results.length > 0 ? "preserved" : "none", require)
    }),
    close: () => Effect.succeed(null),
  }
}

const defineCheck = ({ name, check }: CheckDef): Check => ({
  name,
  kind: "check",
  check: lift(check).pipe(
    Effect.map((result) => (Predicate.isObject(result) ? result : { pass: result === true })),
    Effect.catch((error) =>
      isHalt(error) ? Effect.fail(error) : Effect.succeed({ pass: false, detail: messageOf(error) }),
    ),
  ) as Check["check"],
})

const runChecks = (criteria: ReadonlyArray<Check>, phase: "before" | "after") =>
  Effect.forEach(
    // `runMission` asks for the services of the criteria themselves.
    criteria as ReadonlyArray<Check<never>>,
    Effect.fnUntraced(function* ({ name, kind, check }) {
      const { pass, detail = "" } = yield* check
      const journal = yield* Journal
      yield* journal.record("criterion.result", { name, kind, phase, outcome: pass ? "pass" : "fail", detail })
      return { name, kind, pass, detail }
    }),
  )

/** The id belongs to a mission with another goal or other criteria. */
export class MissionMismatch extends Schema.TaggedError<MissionMismatch>()("MissionMismatch", {
  message: Schema.String,
}) {}

/** What a run of this mission needs, read from all its fields, criteria and tools. */
export type MissionNeeds<M extends Mission> =
  | Exclude<FieldNeeds<M> | FieldNeeds<M["criteria"][number]>, Journal>
  | DispatchNeeds<M["dispatch"]>
  | Capsule
  | RuntimeBus

/** Runs a mission until it ends or must wait. Starting is resuming from an empty Capsule. */
export const runMission = <M extends Mission>(
  mission: M,
  options: { readonly id?: string | undefined } = {},
): Effect.Effect<MissionResult, CapsuleError | MissionMismatch, MissionNeeds<M>> =>
  Effect.suspend(() => own(mission as Mission as Steps, options.id ?? newMissionId()))

/** Opens a mission and leaves it `queued`, for `runMission` to take up in this process or another. */
export const queueMission: (
  mission: Opening,
  id: string,
) => Effect.Effect<void, CapsuleError | MissionMismatch, Capsule> = Effect.fnUntraced(function* (
  mission: Opening,
  id: string,
) {
  const capsule = yield* Capsule
  const owner = yield* capsule.claim(id)
  if ((yield* capsule.read(id)).length > 0) return yield* new MissionMismatch({ message: `Mission ${id} exists.` })
  yield* capsule.append(owner, [draft("mission.open", openingOf(mission))])
}, Effect.scoped)

type Opening = Terms & Pick<Mission, "budget" | "spec">

const openingOf = ({ goal, criteria, require, budget, spec }: Opening): Opening => ({
  goal,
  criteria: criteria.map(({ name, kind }) => ({ name, kind })),
  require,
  budget,
  spec,
})

export const newMissionId = (): string => crypto.randomUUID().replace("-", "").slice(0, 12)

/** As for a dispatch, the runner's type has vouched for the services. */
type Steps = Mission<never, Criterion, unknown, Provided>

const own = Effect.fnUntraced(function* (mission: Steps, id: string) {
  const run = yield* claimRun(id, mission.budget)

  const { opening, close } = run.state()
  if (close) return resultOf(run.state(), false)
  const frozen = ({ goal, criteria, require }: Terms) => JSON.stringify([goal, criteria, require])
  if (opening && frozen(opening.data) !== frozen(openingOf(mission))) {
    const message = `Mission ${id} was opened with another goal or other criteria, and those are frozen.`
    return yield* new MissionMismatch({ message })
  }

  // Commands are taken before the start, so that running a paused mission is what resumes it.
  const begin = opening
    ? Effect.andThen(run.takeCommands, run.append(draft("mission.start", {})))
    : run.append(draft("mission.open", openingOf(mission)), draft("mission.start", {}))
  yield* Effect.andThen(begin, conclude(run, mission)).pipe(
    Effect.catchTag("DispatchParked", ({ kind, message }) => run.append(draft("mission.wait", { kind, message }))),
    Effect.catchDefect((defect) => Effect.andThen(run.intact, Effect.die(defect))),
    Effect.provideService(Journal, run.journal("main")),
    Effect.provideService(Run, run),
  )
  return resultOf(run.state(), false)
}, Effect.scoped)

const conclude = Effect.fnUntraced(function* (run: Run, mission: Steps) {
  const stopped = ({ kind, message }: DispatchStopped): Verdict => ({
    status: kind === "cancelled" ? "cancelled" : "failed",
    evidence: "none",
    reason: { kind, message },
    criteria: run.state().criteria,
  })
  const settle = (verdict: Verdict) => Effect.as(run.append(draft("mission.verdict", verdict)), verdict)

  const verdict =
    run.state().verdict ??
    (yield* settle(Result.getOrElse(yield* attempt(supervise(run, work(run, mission))), stopped)))
  const closed = yield* attempt(Effect.suspend(() => mission.close(verdict)))
  // Work that could not be handed over is not done.
  const { status, evidence, reason } = Result.isSuccess(closed) ? verdict : yield* settle(stopped(closed.failure))
  yield* run.append(draft("mission.close", { status, evidence, reason, closed: Result.getOrNull(closed) ?? null }))
})

const work = Effect.fnUntraced(function* (run: Run, mission: Steps) {
  if (!run.state().baseline) yield* run.append(draft("mission.baseline", { opened: yield* mission.open(mission) }))
  const opened = run.state().baseline?.opened
  while (true) {
    const answer = yield* converse(
      run,
      "main",
      mission.dispatch,
      Effect.suspend(() => mission.brief(mission, opened)),
    )
    const verdict = yield* mission.verify(mission, opened, answer)
    if (verdict.retry === undefined) return verdict
    yield* run.append(draft("mission.verdict", verdict), draft("message.user", { text: verdict.retry }))
  }
})

/** A stop, or a bug in a step, becomes a value. Only parking still unwinds the run. */
const attempt = <A, R>(
  step: Effect.Effect<A, Halt, R>,
): Effect.Effect<Result.Result<A, DispatchStopped>, DispatchParked, R> =>
  step.pipe(
    Effect.catchDefect((defect) => Effect.fail(new DispatchStopped({ kind: "internal", message: messageOf(defect) }))),
    Effect.map(Result.succeed),
    Effect.catchTag("DispatchStopped", (stop) => Effect.succeed(Result.fail(stop))),
  )
