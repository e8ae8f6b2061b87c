import { Effect } from "effect"
import type { Evidence, Outcome } from "theseus-missions"
import type { Steps } from "../machine.js"
import { Workspace } from "../workspace/workspace.js"
import { type Baseline, isSteadilyRed } from "./baseline.js"
import { grade } from "./grade.js"
import type { Measurement, Reruns } from "./measure.js"
import type { Recorder } from "./recorder.js"
import { commandsOf, runTrial } from "./trial.js"

/** What each command did on the base, once any failure there has been tried twice more. */
export const confirmBase = Effect.fnUntraced(function* (
  { runs, excusable }: Baseline,
  reruns: Reruns,
): Steps<ReadonlyArray<Outcome>, Workspace | Recorder> {
  const outcomes: Array<Outcome> = []
  for (const [index, run] of runs.entries()) {
    const { pass, empty } = grade(run, excusable)
    if (pass || empty) outcomes.push(pass ? "pass" : "fail")
    else
      outcomes.push(isSteadilyRed([run, ...(yield* reruns).map((again) => again[index])], excusable) ? "fail" : "flaky")
  }
  return outcomes
})

/** A base that fails only for having no tests would be "fixed" by any test at all. */
export const canBeChecked = ({ runs, excusable }: Baseline, before: ReadonlyArray<Outcome>): boolean =>
  runs.some((run, index) => before[index] === "fail" && !grade(run, excusable).empty)

/** The strongest evidence that applies, given that every criterion passes. */
export const weighEvidence = Effect.fnUntraced(function* (
  tree: string,
  baseline: Baseline,
  before: ReadonlyArray<Outcome>,
  { changed, split }: Measurement,
): Steps<{ readonly evidence: Evidence; readonly notes: ReadonlyArray<string> }, Workspace | Recorder> {
  const { spec, vault } = yield* Workspace
  const weak: Evidence = spec.judge.length > 0 ? "judged" : "none"
  if (!changed) return { evidence: weak, notes: ["No file was changed."] }
  if (canBeChecked(baseline, before)) return { evidence: "checked", notes: [] }

  const bothChanged = split.testsOnBase !== tree && split.testsOnBase !== (yield* vault.treeOf(spec.base))
  const failure = bothChanged ? yield* newTestsOnBase(split.testsOnBase, baseline, before) : undefined
  if (failure === "assertion") return { evidence: "tested", notes: [] }
  if (failure === "load") {
    return {
      evidence: "tested",
      notes: ["On the base's source the new tests merely failed to compile or load. No assertion was seen to fail."],
    }
  }
  const preserved = weak === "none" && before.length > 0 && before.every((outcome) => outcome === "pass")
  return { evidence: preserved ? "preserved" : weak, notes: [] }
})

/** How the agent's tests fail on the base's source, if they do so three times running. */
const newTestsOnBase = Effect.fnUntraced(function* (
  tree: string,
  { excusable }: Baseline,
  before: ReadonlyArray<Outcome>,
) {
  const checks = commandsOf((yield* Workspace).spec).filter(({ kind }) => kind === "check")
  const trial = runTrial(tree, "new-tests", checks)
  const first = yield* trial
  if (first.unprepared) return first.unprepared.kind === "setup" ? "load" : undefined

  const red = [...first.runs.entries()].filter(([index, run]) => {
    const { pass, empty } = grade(run, excusable)
    return !pass && !empty && before[index] !== "flaky"
  })
  if (red.length === 0) return undefined
  const others = [yield* trial, yield* trial]
  const steady = red.filter(([index, run]) => isSteadilyRed([run, ...others.map(({ runs }) => runs[index])], excusable))
  if (steady.length === 0) return undefined
  const asserted = steady.some(
    ([, { report }]) =>
      !report ||
      report.failedNames.some((test) => !excusable.includes(test)) ||
      (report.failed > 0 && report.failedNames.length === 0),
  )
  return asserted ? "assertion" : "load"
})
