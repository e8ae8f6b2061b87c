import { Array as Arr, Effect, type Scope } from "effect"
import { type Dispatch, DispatchParked, type Halt, isHalt, Journal, LLMProvider, withApproval } from "#core"
import { type About, admitWitness, type ChallengeSpec, establish, type Proving } from "#proof"
import type { Challenge } from "#schemas"
import type { Tree } from "#workspace"
import { challengerBrief, challengerMustEnd, challengerSystem, checkedAsItStands } from "../challenge-prompts.js"
import { chooseModel } from "../crew/choose-model.js"
import { type Reviewing, review } from "../crew/reviewer.js"
import type { Failure } from "../errors.js"
import { sinceOpened } from "../recording.js"
import { CurrentSpec, type InMission, isUntouched, userWords } from "../spec.js"
import { fileTools, shellTool } from "../tools/index.js"
import { withOwnCheckout } from "./own-checkout.js"
import { admitted, probeTools } from "./probes.js"

/** Its own limit, which is no part of the worker's. */
const steps = 40
const warnAt = steps - 4

const withWarning = (challenger: Reviewing): Reviewing => ({
  ...challenger,
  run: (engine) => {
    const warn = Effect.gen(function* () {
      const history = yield* engine.history
      const isLate = history.filter(({ role }) => role === "assistant").length === warnAt
      if (isLate && history.at(-1)?.role === "tool") yield* engine.tell(challengerMustEnd(steps - warnAt))
    })
    return challenger.run({ ...engine, turn: Effect.andThen(warn, engine.turn) })
  },
})

/** Has a separate dispatch try to break work that passes its checks. It is shown nothing that the worker said. */
export const challengeWork = Effect.fnUntraced(function* (
  tree: Tree,
  asked: ChallengeSpec,
  about: About,
): Effect.fn.Return<Challenge, Halt | Failure, InMission | Proving | Scope.Scope> {
  const [spec, journal] = [yield* CurrentSpec, yield* Journal]
  const standing = isUntouched(spec, tree) ? spec.follows?.challenge : undefined
  if (standing?.met) {
    const admissions = yield* Effect.forEach(standing.witnesses, (probe) =>
      establish(about((facts) => admitWitness(facts, probe, true))),
    )
    const witnesses = Arr.getSuccesses(admissions)
    const reason = standing.reason.replace(
      /^(Before the work was brought up to date: )?/,
      "Before the work was brought up to date: ",
    )
    if (!asked.wantsWitness || witnesses.length > 0) return { met: true, reason, counterTests: [], witnesses }
  }

  const model = spec.challenger
    ? yield* Effect.mapError(
        chooseModel(spec.challenger),
        ({ message }) => new DispatchParked({ kind: "provider", message }),
      )
    : yield* LLMProvider
  const said = userWords(spec, yield* journal.recall("mission.command"))
  const { thread, opinion } = yield* review(tree, {
    role: "challenger",
    system: challengerSystem,
    tools: [...fileTools, shellTool, ...probeTools(tree, about)],
    brief: (diff) => challengerBrief(spec, { ...asked, diff, said, steps }),
    spread: (dispatch) => withApproval(withOwnCheckout(withWarning(dispatch), tree), spec.askBefore),
    steps,
  }).pipe(Effect.provideService(LLMProvider, model))

  const found = { counterTests: yield* admitted(thread, "counter_test"), witnesses: yield* admitted(thread, "witness") }
  if (!isHalt(opinion)) return { ...opinion, ...found }
  const taken = (yield* journal.recall("model.reply")).filter((event) => event.thread === thread).length
  const remedy =
    opinion.kind === "budget" && taken < steps
      ? `Raise --max-tokens${spec.budget.costUsd === null ? "" : ", --max-cost"} or --timeout, whichever that is`
      : "Give it another model with --challenger"
  const reason = `The checks pass, but the challenger did not finish. ${opinion.message} ${remedy}, or go without it with --no-challenge.`
  return { met: null, reason, ...found }
}, Effect.scoped)

/** A counter-test is one model's reading of the goal, so a worker that cannot meet it has not failed. */
export const outlastingChallenge = (worker: Dispatch<string, InMission>): Dispatch<string, InMission> => ({
  ...worker,
  run: (engine) =>
    Effect.catchTag(
      worker.run(engine),
      "DispatchStopped",
      Effect.fnUntraced(function* (stop) {
        const isChallenged = (yield* sinceOpened("mission.verdict")).at(-1)?.data.reason?.kind === "challenged"
        if (!isChallenged || stop.kind === "cancelled") return yield* stop
        yield* engine.tell(checkedAsItStands)
        return { text: stop.message }
      }),
    ),
})
