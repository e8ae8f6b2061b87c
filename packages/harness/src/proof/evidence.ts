import { Effect } from "effect"
import type { Evidence, Outcome } from "theseus-missions"
import type { Steps } from "../machine.js"
import { Workspace } from "../workspace/workspace.js"
import { type Baseline, isSteadilyRed, type Reruns } from "./baseline.js"
import { failuresIn, grade } from "./grade.js"
import type { Measurement } from "./measure.js"
import { type Failure, newTestsOnBase } from "./new-tests.js"
import type { Recorder } from "./recorder.js"
import type { WorkFile } from "./work-survey.js"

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

/**
 * Whether a command's failure on the base can prove anything. One that fails for want of tests would be "fixed" by any
 * test at all, and so would one that names a test script for the agent to write.
 */
export const canBeChecked = (
  { runs, excusable }: Baseline,
  before: ReadonlyArray<Outcome>,
  work: ReadonlyArray<WorkFile> = [],
): boolean =>
  runs.some((run, index) => {
    const awaitsTest = work.some(({ test, awaitedBy }) => test && awaitedBy.includes(index))
    const hasFailingTest = failuresIn(run, excusable).length > 0
    return before[index] === "fail" && !grade(run, excusable).empty && (hasFailingTest || !awaitsTest)
  })

const doubtsOf: Record<Failure, ReadonlyArray<string>> = {
  assertion: [],
  load: ["On the base's source the new tests merely failed to compile or load. No assertion was seen to fail."],
  unread: [
    "The check's output names no tests, so on the base's source the new ones may merely have failed to compile.",
  ],
}

/** The strongest evidence that applies, given that every criterion passes. */
export const weighEvidence = Effect.fnUntraced(function* (
  tree: string,
  baseline: Baseline,
  before: ReadonlyArray<Outcome>,
  measured: Measurement,
): Steps<{ readonly evidence: Evidence; readonly notes: ReadonlyArray<string> }, Workspace | Recorder> {
  const weak: Evidence = (yield* Workspace).spec.judge.length > 0 ? "judged" : "none"
  if (measured.work.length === 0) return { evidence: weak, notes: ["No file was changed."] }
  if (canBeChecked(baseline, before, measured.work)) return { evidence: "checked", notes: [] }

  const failure = yield* newTestsOnBase(tree, baseline, before, measured)
  if (failure) return { evidence: "tested", notes: doubtsOf[failure] }
  const preserved = weak === "none" && before.length > 0 && before.every((outcome) => outcome === "pass")
  return { evidence: preserved ? "preserved" : weak, notes: [] }
})
