import { Effect, Option, type Scope } from "effect"
import { type CriterionResult, DispatchStopped, type Engine, type Halt, isHalt, Journal } from "#core"
import { notRun, outcomeOf } from "#proof"
import { cleanCheckout, type Tree, WorkingCopy } from "#workspace"
import type { Failure } from "../errors.js"
import { judgeBrief, judgeMustLook, judgeSystem } from "../prompts.js"
import { CurrentSpec, type InMission, isUntouched } from "../spec.js"
import { readingTools } from "../tools/index.js"
import { type Reviewing, review } from "./reviewer.js"

/** A judge that has only the worker's word must look at the repository before it can pass it, and is told so once. */
const withOwnLook = (judge: Reviewing): Reviewing => ({
  ...judge,
  run: Effect.fnUntraced(function* (engine: Engine) {
    while (true) {
      const reply = yield* judge.run(engine)
      const opinion = yield* Effect.option(judge.output.decode(reply.text))
      const history = yield* engine.history
      const looked = history.some((message) => message.role === "tool" && !message.isError)
      if (looked || !Option.exists(opinion, ({ met }) => met)) return reply
      const told = history.findLastIndex(({ role }) => role === "user") > 0
      const message = "It passed the answer without looking at the repository."
      if (told) return yield* new DispatchStopped({ kind: "model", message })
      yield* engine.tell(judgeMustLook)
    }
  }),
})

/**
 * Asks a separate dispatch about each criterion, in a clean checkout of the work. It is shown the worker's answer only
 * when no file changed, since then the answer is the work. `after` is `null` where the judge gave no opinion.
 */
export const judgeWork = Effect.fnUntraced(function* (
  tree: Tree,
  answer: string,
): Effect.fn.Return<ReadonlyArray<CriterionResult>, Halt | Failure, InMission | Scope.Scope> {
  const [spec, journal, checkout] = [yield* CurrentSpec, yield* Journal, yield* cleanCheckout(tree)]
  return yield* Effect.forEach(
    spec.judge,
    Effect.fnUntraced(function* (name: string) {
      const standing = isUntouched(spec, tree) && spec.follows?.judged.find((result) => result.name === name)
      if (standing) return standing
      const { opinion } = yield* review(tree, {
        role: "judge",
        system: judgeSystem,
        tools: readingTools,
        brief: (diff) => judgeBrief(spec.goal, name, diff === "" ? { answer } : { diff }),
        spread: (judge, diff) => (diff === "" ? withOwnLook(judge) : judge),
      }).pipe(Effect.provideService(WorkingCopy, checkout))
      if (isHalt(opinion)) return { ...notRun("judge", name), detail: opinion.message }
      const [criterion, after] = [{ name, kind: "judge", detail: opinion.reason }, outcomeOf({ pass: opinion.met })]
      yield* journal.record("criterion.result", { ...criterion, phase: "after", outcome: after })
      return { ...criterion, before: null, after }
    }),
  )
}, Effect.scoped)
