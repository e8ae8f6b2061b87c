import { Effect, Schema } from "effect"
import {
  type CriterionResult,
  defineDispatch,
  type Halt,
  Journal,
  type LLMProvider,
  runDispatch,
  withContextLimit,
  withRepeatLimit,
} from "theseus-missions"
import { onHost } from "../crew/hosts/index.js"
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
    const diff = clip(yield* vault.diff(spec.base, tree), 40_000, "Read the files for the rest.")
    const tools = readingTools(yield* cleanCheckout(tree))
    const reader = withCappedOutput(defineDispatch({ system: judgeSystem, tools, output: Opinion }))
    const judge = onHost(withContextLimit(withRepeatLimit(reader), { tokens: spec.contextTokens ?? undefined }))

    return yield* Effect.forEach(
      spec.judge,
      Effect.fnUntraced(function* (name: string) {
        const brief = judgeBrief(spec.goal, name, diff === "" ? { answer } : { diff })
        // A thread that answered is not run again: the same work keeps its opinion, and other work never inherits it.
        const thread = `judge-${Bun.SHA256.hash(tree + brief, "hex").slice(0, 12)}`
        const opinion = yield* runDispatch(judge, brief, { thread }).pipe(
          Effect.catchIf(
            (halt) => halt.kind === "model" || halt.kind === "blocked",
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
