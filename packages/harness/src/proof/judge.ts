import { Effect, Option, Schema } from "effect"
import {
  type CriterionResult,
  type Dispatch,
  DispatchStopped,
  defineDispatch,
  type Engine,
  type Halt,
  Journal,
  LLMProvider,
  runDispatch,
  withContextLimit,
  withRepeatLimit,
} from "theseus-missions"
import { onHost } from "../crew/hosts/index.js"
import type { System, SystemError } from "../machine.js"
import { judgeBrief, judgeMustLook, judgeSystem } from "../prompts.js"
import { clip } from "../text.js"
import { readingTools, withCappedOutput } from "../tools/index.js"
import { cleanCheckout } from "../workspace/checkout.js"
import { Workspace } from "../workspace/workspace.js"

const Opinion = Schema.Struct({ reason: Schema.String, met: Schema.Boolean })
type Opinion = typeof Opinion.Type

/** A judge that has only the worker's word must look at the repository before it can pass it, and is told so once. */
const withOwnLook = <R>(judge: Dispatch<Opinion, R>): Dispatch<Opinion, R> => ({
  ...judge,
  run: Effect.fnUntraced(function* (engine: Engine) {
    while (true) {
      const reply = yield* judge.run(engine)
      const opinion = yield* Effect.option(judge.output.decode(reply.text))
      const history = yield* engine.history
      const looked = history.some((message) => message.role === "tool" && !message.isError)
      if (looked || !Option.exists(opinion, ({ met }) => met)) return reply
      const told = history.some((message) => message.role === "user" && message.text === judgeMustLook)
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
export const judgeWork: (
  tree: string,
  answer: string,
) => Effect.Effect<ReadonlyArray<CriterionResult>, Halt | SystemError, System | Workspace | Journal | LLMProvider> =
  Effect.fnUntraced(function* (tree: string, answer: string) {
    const { spec, vault } = yield* Workspace
    if (spec.judge.length === 0) return []
    const journal = yield* Journal
    const window = Math.min(spec.contextTokens ?? Infinity, (yield* LLMProvider).contextWindow ?? Infinity)
    // The brief is never trimmed. At a byte for each token of the window, it leaves most of the room for reading.
    const diff = clip(yield* vault.diff(spec.base, tree), Math.min(40_000, window), "Read the files for the rest.")
    const tools = readingTools(yield* cleanCheckout(tree))
    const reader = withCappedOutput(defineDispatch({ system: judgeSystem, tools, output: Opinion }))
    const limited = onHost(withContextLimit(withRepeatLimit(reader), { tokens: window }))
    const judge = diff === "" ? withOwnLook(limited) : limited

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
