import { Effect } from "effect"
import type { Steps } from "../machine.js"
import { clip } from "../text.js"
import { Workspace } from "../workspace/workspace.js"
import type { Baseline, Reruns } from "./baseline.js"
import { type Grade, grade, isFullyNamed, less, namesIn } from "./grade.js"
import { type Findings, noFindings, type Recorder } from "./recorder.js"
import { findRegressions, type Regression } from "./regressions.js"
import { type CheckRun, commandsOf, runTrial, type Trial } from "./trial.js"
import { surveyWork, type WorkFile } from "./work-survey.js"

/** What the commands say of one tree. The runs and their grades are as delivered, one for each command. */
export interface Measurement extends Trial {
  readonly work: ReadonlyArray<WorkFile>
  readonly grades: ReadonlyArray<Grade>
  readonly regressions: ReadonlyArray<Regression>
  readonly findings: Findings
}

export const measure = Effect.fnUntraced(function* (
  tree: string,
  baseline: Baseline,
  reruns: Reruns,
): Steps<Measurement, Workspace | Recorder> {
  const { spec, vault } = yield* Workspace
  const work = yield* surveyWork(tree)
  const delivered = yield* runTrial(tree, "delivered", commandsOf(spec))
  const grades = delivered.runs.map((run) => grade(run, baseline.excusable))
  const measured = { ...delivered, work, grades }
  if (delivered.unprepared || grades.some(({ pass }) => !pass))
    return { ...measured, regressions: [], findings: noFindings }

  const { regressions, files } = yield* findRegressions(tree, work, delivered, baseline, reruns)
  // Findings go into reports, which may be shown to others, so they name no test of a holdout.
  const tests = [...new Set(regressions.flatMap(({ kind, tests }) => (kind === "check" ? tests : ["a hidden check"])))]
  const diff = files.length === 0 ? "" : clip(yield* vault.diff(spec.base, tree, files.slice(0, 200)), 20_000)
  const yardstick = files.length + tests.length > 0 ? { files, tests, diff } : null
  return { ...measured, regressions, findings: { ...compareNames(baseline.runs, delivered.runs), yardstick } }
})

const compareNames = (before: ReadonlyArray<CheckRun>, after: ReadonlyArray<CheckRun>) => {
  const comparable = (_: CheckRun, index: number) =>
    [before[index], after[index]].every((run) => run?.kind === "check" && isFullyNamed(run.report))
  const [was = [], is = []] = [before, after].map((runs) => [
    ...new Set(runs.filter(comparable).flatMap(({ report }) => namesIn(report))),
  ])
  return { testsAdded: less(is, was).slice(0, 500), testsRemoved: less(was, is).slice(0, 500) }
}
