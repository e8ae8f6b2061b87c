import { type CriterionResult, type Evidence, isAtLeast, type Reason } from "#core"
import { confirmBase } from "./baseline.js"
import { unchallenged, unjudged } from "./criteria.js"
import { canBeChecked } from "./evidence.js"
import type { Baseline, Deciding, Facts } from "./facts.js"
import { isNamed } from "./grade.js"
/** What the criteria do on the base, and the best verdict that they can reach. */
export interface Forecast {
  readonly criteria: ReadonlyArray<CriterionResult>
  readonly best: {
    readonly status: "done" | "unverified" | "failed"
    readonly evidence: Evidence
    readonly reason: Reason | null
  }
  readonly notes: ReadonlyArray<string>
}

const earnedBy: Record<Evidence, string> = {
  checked: "A check fails now, so making it pass is proof.",
  tested: "No check fails for a reason that proves anything, so the agent must add a test that fails on this source.",
  judged: "Only a reviewer's opinion can show that the goal was met.",
  preserved: "Nothing fails now, so the criteria can show only that the work broke nothing.",
  none: "Nothing here can show that the goal was met.",
}

export function* forecastOf(facts: Facts, baseline: Baseline): Deciding<Forecast> {
  const { judge, require, challenge } = facts.criteria
  const checks = yield* confirmBase(facts, baseline)
  const { measures = [] } = baseline
  const before = [...checks, ...measures].map(({ before }) => before)
  const reachable: ReadonlyArray<readonly [Evidence, boolean]> = [
    ["checked", canBeChecked(baseline, before) || measures.some(({ before }) => before === "fail")],
    [
      "tested",
      checks.some(
        ({ kind, before }, index) => kind === "check" && (before !== "flaky" || isNamed(baseline.runs[index])),
      ),
    ],
    ["judged", judge.length > 0 || challenge === true],
    ["preserved", before.length > 0 && before.every((outcome) => outcome === "pass")],
  ]
  const [evidence = "none"] = reachable.find(([, can]) => can) ?? []
  const reason = { kind: "evidence", message: `The mission requires "${require}". Add a --check that fails today.` }
  return {
    criteria: [...checks, ...measures, ...unjudged(facts.criteria), ...unchallenged(facts.criteria), ...baseline.rules],
    best: isAtLeast(evidence, require)
      ? { status: "done", evidence, reason: null }
      : { status: "unverified", evidence, reason },
    notes: [earnedBy[evidence], ...baseline.notes],
  }
}
