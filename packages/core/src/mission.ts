import { Effect, Predicate, type Schema } from "effect"
import { type Budget, type BudgetDef, defineBudget } from "./budget.js"
import type { Dispatch } from "./dispatch.js"
import { type Halt, isHalt } from "./halt.js"
import { type Awaitable, lift, messageOf, type Needs } from "./internal/awaitable.js"
import { prompts } from "./internal/prompts.js"
import { Journal } from "./journal.js"
import { type Criterion, type CriterionResult, decide, type Evidence, evidenceLevels, type Verdict } from "./verdict.js"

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
  /** Runs first, each time that a process takes the mission up: the place to clear away what a dead owner left. */
  start(): Effect.Effect<void, Halt, R | Journal>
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
  if (def.require !== undefined && !evidenceLevels.includes(def.require))
    throw new TypeError(`"require" must be one of ${evidenceLevels.join(", ")}, not ${def.require}.`)
  return {
    goal: def.goal,
    criteria: (def.criteria ?? []).map(defineCheck) as Array<Check<Needs<Def["check"]>>>,
    require: def.require ?? "judged",
    budget: defineBudget(def.budget),
    dispatch: def.dispatch,
    spec: def.spec ?? null,
    start: () => Effect.void,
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
    Effect.map((result) => (Predicate.isObject(result) ? result : { pass: result })),
    // Only `true` passes, and never a Promise that somebody forgot to await.
    Effect.map((result: Record<string, unknown>) => ({ ...result, pass: result.pass === true })),
    Effect.catchDefect((thrown) => Effect.fail(thrown)),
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
