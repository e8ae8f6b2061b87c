import type { CriterionResult } from "#core"
import { rulesOn } from "./checked-work.js"
import { type Deciding, type Unprepared, type WorkFacts, workTrial } from "./facts.js"
import { grade, outcomeOf } from "./grade.js"

export interface Preview {
  readonly results: ReadonlyArray<CriterionResult>
  readonly unprepared: Unprepared | undefined
}

/**
 * What the checks and rules say of the work as delivered. They are the verdict's own first trials, so it finds them
 * done. Nothing here depends on how a holdout fared, not even which trials are run.
 */
export function* previewOf(facts: WorkFacts): Deciding<Preview> {
  const { delivered } = facts.survey
  const checks = yield* workTrial(facts, delivered)
  const commands = checks.unprepared ? [] : rulesOn(facts, facts.criteria.rules)
  const rules = yield* workTrial(facts, delivered, commands)
  const shown = [
    ...checks.runs.filter(({ kind }) => kind === "check"),
    ...rules.runs.map((run, index) => ({ ...run, name: commands[index]?.rule ?? run.name })),
  ]
  const results = shown.map((run) => {
    const graded = grade(run, facts.baseline.excusable)
    return { name: run.name, kind: run.kind, before: null, after: outcomeOf(graded), detail: graded.detail }
  })
  return { results, unprepared: checks.unprepared ?? rules.unprepared }
}
