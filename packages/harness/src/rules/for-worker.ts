import { posix } from "node:path"
import { Effect, Predicate } from "effect"
import type { Dispatch } from "#core"
import type { System, Workspace } from "#workspace"
import { halt } from "../bad-luck.js"
import type { Task } from "../errors.js"
import { CurrentSpec, type Spec } from "../spec.js"
import { lineage } from "../text-files.js"
import { lenient } from "../tools/lenient.js"
import { type Guidance, readGuidance } from "./guidance.js"
import { citeRule, findRule, loadSkill, proposeRule, type RuleTool } from "./tools.js"
import { guidancePrompt, showInstructions } from "./wording.js"

/** What any worker gets from the repository, whoever runs it. */
export interface WorkerGuidance {
  /** To be added to the end of its system prompt, as it is. */
  readonly system: string
  /** All are readonly but `propose_rule`. */
  readonly tools: ReadonlyArray<RuleTool>
  /** The spread that adds a folder's own instructions to the result of the first call with a path in there. */
  readonly withNearest: <A, R>(dispatch: Dispatch<A, R>) => Dispatch<A, R | System>
}

export const workerGuidance: Task<WorkerGuidance, CurrentSpec | Workspace> = Effect.gen(function* () {
  const guidance = yield* readGuidance
  const { rules, skills } = guidance
  const tools = [
    ...(rules.length > 0 ? [findRule(rules), citeRule(rules)] : []),
    ...(skills.length > 0 ? [loadSkill(skills)] : []),
    proposeRule,
  ]
  const spec = yield* CurrentSpec
  return {
    system: guidancePrompt(guidance, spec.folder),
    tools: tools.map(lenient),
    withNearest: nearest(guidance, spec),
  }
})

const nearest =
  ({ nested, instructionsIn }: Guidance, { root, folder }: Spec): WorkerGuidance["withNearest"] =>
  (dispatch) => {
    const unseen = new Set(nested.keys())
    return {
      ...dispatch,
      act: Effect.fnUntraced(function* (call, invoke, tool) {
        const result = yield* dispatch.act(call, invoke, tool)
        const path = Predicate.hasProperty(call.input, "path") ? String(call.input.path) : ""
        const reached = lineage(posix.relative(root, posix.resolve(root, folder, path))).filter((step) =>
          unseen.delete(step),
        )
        if (reached.length === 0) return result
        const { found } = yield* Effect.catch(instructionsIn(reached), halt)
        return { ...result, text: [result.text, ...found.map((one) => showInstructions(one, folder))].join("\n\n") }
      }),
    }
  }
