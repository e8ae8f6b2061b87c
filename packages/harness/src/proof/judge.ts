import { Effect, Schema } from "effect"
import {
  type CriterionResult,
  defineDispatch,
  type Halt,
  Journal,
  type LLMProvider,
  runDispatch,
} from "theseus-missions"
import type { System, SystemError } from "../machine.js"
import { judgeBrief, judgeSystem } from "../prompts.js"
import { clip } from "../text.js"
import { readingTools, withCappedOutput } from "../tools/index.js"
import { cleanCheckout } from "../workspace/checkout.js"
import { Workspace } from "../workspace/workspace.js"

const Opinion = Schema.Struct({ reason: Schema.String, met: Schema.Boolean })

/**
 * Asks a separate dispatch about each criterion, in a clean checkout of the work. It is shown the worker's answer only
 * when no file changed, since then the answer is the work. `after` is `null` where the judge gave no opinion.
 */
export const judgeWork: (
  tree: string,
  answer: string,
) => Effect.Effect<ReadonlyArray<CriterionResult>, Halt | SystemError, System | Workspace | Journal | LLMProvider> =
  Effect.fnUntraced(function* (tree: string, answer: string) {
    const { spec, vault } = yield* Workspace
    if (spec.judge.length === 0) return []
    const journal = yield* Journal
    const round = (yield* journal.recall("mission.verdict")).length + 1
    const diff = clip(yield* vault.diff(spec.base, tree), 40_000, "Read the files for the rest.")
    const tools = readingTools(yield* cleanCheckout(tree))
    const judge = withCappedOutput(defineDispatch({ system: judgeSystem, tools, output: Opinion }))

    return yield* Effect.forEach(
      spec.judge,
      Effect.fnUntraced(function* (name: string, index: number) {
        const brief = judgeBrief(spec.goal, name, diff === "" ? { answer } : { diff })
        const opinion = yield* runDispatch(judge, brief, { thread: `judge-${round}.${index + 1}` }).pipe(
          Effect.catchIf(
            (halt) => halt.kind === "model",
            ({ message }) => Effect.succeed({ met: undefined, reason: message }),
          ),
        )
        const after = opinion.met === undefined ? null : opinion.met ? ("pass" as const) : ("fail" as const)
        const criterion = { name, kind: "judge", detail: opinion.reason }
        if (after) yield* journal.record("criterion.result", { ...criterion, phase: "after", outcome: after })
        return { ...criterion, before: null, after }
      }),
    )
  }, Effect.scoped)
