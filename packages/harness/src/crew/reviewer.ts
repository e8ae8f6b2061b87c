import { Effect, Schema } from "effect"
import {
  type Dispatch,
  type DispatchStopped,
  defineDispatch,
  type Halt,
  LLMProvider,
  runDispatch,
  withContextLimit,
  withRepeatLimit,
} from "#core"
import { clip } from "#wording"
import { type Tree, Workspace } from "#workspace"
import type { Failure } from "../errors.js"
import { requestGate } from "../gate.js"
import { withSharedBudget } from "../members.js"
import { CurrentSpec, type InMission } from "../spec.js"
import { withCappedOutput } from "../tools/index.js"
import type { CrewTool } from "./delegate.js"
import { onHost } from "./hosts/index.js"

const Opinion = Schema.Struct({ reason: Schema.String, met: Schema.Boolean })
export type Opinion = typeof Opinion.Type

export type Reviewing = Dispatch<Opinion, InMission>

/** A judge and the challenger are each one of these. */
export interface Reviewer {
  readonly role: "judge" | "challenger"
  readonly system: string
  readonly tools: ReadonlyArray<CrewTool>
  /** `diff` is empty where no file changed. */
  readonly brief: (diff: string) => string
  readonly spread: (dispatch: Reviewing, diff: string) => Reviewing
  /** In place of the mission's. */
  readonly steps?: number
}

/**
 * Asks a separate dispatch for its opinion of a tree. Gives what stopped it where it has none: its own fault, or with
 * steps of its own, the budget too.
 */
export const review = Effect.fnUntraced(function* (
  tree: Tree,
  { role, system, tools, brief, spread, steps }: Reviewer,
): Effect.fn.Return<
  { readonly thread: string; readonly opinion: Opinion | DispatchStopped },
  Halt | Failure,
  InMission
> {
  const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
  const window = Math.min(spec.contextTokens ?? Infinity, (yield* LLMProvider).contextWindow ?? Infinity)
  // The brief is never trimmed. At a byte for each token of the window, it leaves most of the room for reading.
  const diff = clip(yield* vault.diff(spec.base, tree), Math.min(40_000, window), "Read the files for the rest.")
  const withGate = yield* requestGate
  const reader = withCappedOutput(withSharedBudget(withGate(defineDispatch({ system, tools, output: Opinion }))))
  const dispatch = spread(onHost(withContextLimit(withRepeatLimit(reader), { tokens: window })), diff)

  // A thread that answered is not run again: the same work keeps its opinion, and other work never inherits it.
  const task = brief(diff)
  const thread = `${role}-${Bun.SHA256.hash(tree + task, "hex").slice(0, 12)}`
  const own = ["model", "blocked", ...(steps === undefined ? [] : ["budget"])]
  const opinion = yield* Effect.catchTag(
    runDispatch(dispatch, task, { thread, ...(steps !== undefined && { steps }) }),
    "DispatchStopped",
    (stop) => (own.includes(stop.kind) ? Effect.succeed(stop) : Effect.fail(stop)),
  )
  return { thread, opinion }
})
