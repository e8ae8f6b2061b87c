import { Effect } from "effect"
import type { CriterionResult } from "theseus-missions"
import type { Steps } from "../machine.js"
import { covers } from "../rules/rule.js"
import { listed } from "../text.js"
import { Workspace } from "../workspace/workspace.js"
import type { Baseline } from "./baseline.js"
import { grade } from "./grade.js"
import type { Unprepared } from "./prepare.js"
import type { Recorder } from "./recorder.js"
import { ruleCommandsOf, runTrial } from "./trial.js"
import type { WorkFile } from "./work-survey.js"
import { putBack } from "./yardstick.js"

/** What the rules whose paths the work changed say of it. */
export interface Enforcement {
  readonly criteria: ReadonlyArray<CriterionResult>
  /** Those of the failing rules that pass as delivered, and the files that had to be put back to show it. */
  readonly doubted: { readonly names: ReadonlyArray<string>; readonly files: ReadonlyArray<string> }
  readonly unprepared?: Unprepared
}

/** Rules get checkouts of their own, so that they and the checks can leave nothing for each other. */
export const enforceRules = Effect.fnUntraced(function* (
  tree: string,
  work: ReadonlyArray<WorkFile>,
  { excusable, rules: onBase }: Baseline,
): Steps<Enforcement, Workspace | Recorder> {
  const { spec } = yield* Workspace
  const paths = work.map(({ path }) => path)
  const commands = ruleCommandsOf(spec.rules.filter((rule) => paths.some(covers(rule))))
  const delivered = yield* runTrial(tree, "delivered", commands)
  const doubted = { names: [] as Array<string>, files: [] as Array<string> }
  if (delivered.unprepared) return { criteria: [], doubted, unprepared: delivered.unprepared }

  const criteria: Array<CriterionResult> = []
  for (const [index, command] of commands.entries()) {
    const run = delivered.runs[index]
    if (!run) return yield* Effect.die(new Error(`The check of the rule ${command.rule} was not run.`))
    const result = ({ pass, detail }: { pass: boolean; detail: string }): CriterionResult => ({
      name: command.rule,
      kind: "rule",
      before: onBase.find(({ name }) => name === command.rule)?.before ?? null,
      after: pass ? "pass" : "fail",
      detail: `\`${command.name}\`: ${detail}`,
    })
    const graded = grade(run, excusable)
    // To a check that runs no tests they are what is being checked, so the base's are not put back for it.
    const yardstick = run.report ? work : work.filter(isTooling)
    const restored = graded.pass ? (yield* putBack(tree, yardstick)).restored : undefined
    if (!restored || restored.tree === tree) {
      criteria.push(result(graded))
      continue
    }
    const { runs, unprepared } = yield* runTrial(restored.tree, "put-back", [command])
    const again = runs[0] ? grade(runs[0], excusable) : { pass: false, detail: unprepared?.message ?? "" }
    if (!again.pass) {
      doubted.names.push(command.rule)
      doubted.files.push(...restored.files.filter((file) => !doubted.files.includes(file)))
    }
    criteria.push(
      result(
        again.pass ? graded : { pass: false, detail: `With the base's ${listed(restored.files)}: ${again.detail}` },
      ),
    )
  }
  return { criteria, doubted }
})

const isTooling = ({ guarded, test, mixed }: WorkFile): boolean => guarded || (!test && mixed?.holds !== "tests")
