import { Effect } from "effect"
import type { Steps } from "../machine.js"
import { clip } from "../text.js"
import { Workspace } from "../workspace/workspace.js"
import type { Baseline, Reruns } from "./baseline.js"
import { failuresIn, type Grade, grade, isFullyNamed, less, namesIn, ran } from "./grade.js"
import { changedDependencies, type Unprepared } from "./prepare.js"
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
  if (delivered.unprepared || grades.some(({ pass }) => !pass)) {
    const unprepared = delivered.unprepared?.kind === "dependencies" ? undefined : yield* faultOfInstall(tree, baseline)
    return { ...measured, ...(unprepared && { unprepared }), regressions: [], findings: noFindings }
  }

  const { regressions, files } = yield* findRegressions(tree, work, delivered, baseline, reruns)
  // Findings go into reports, which may be shown to others, so they name no test of a holdout.
  const tests = [...new Set(regressions.flatMap(({ kind, tests }) => (kind === "check" ? tests : ["a hidden check"])))]
  const diff = files.length === 0 ? "" : clip(yield* vault.diff(spec.base, tree, files.slice(0, 200)), 20_000)
  const yardstick = files.length + tests.length > 0 ? { files, tests, diff } : null
  return { ...measured, regressions, findings: { ...compareNames(baseline.runs, delivered.runs), yardstick } }
})

/** An install with scripts off leaves some packages unbuilt. If it breaks the base as well, the work is not to blame. */
const faultOfInstall = Effect.fnUntraced(function* (
  tree: string,
  { runs, excusable }: Baseline,
): Steps<Unprepared | undefined, Workspace | Recorder> {
  const { spec, vault } = yield* Workspace
  const installs = (yield* changedDependencies(tree)).flatMap(({ install }) => install?.command ?? [])
  if (installs.length === 0) return undefined
  const control = yield* runTrial(yield* vault.treeOf(spec.base), "confirm", commandsOf(spec), tree)
  const isWorse = (run: CheckRun, index: number) => {
    const base = runs[index]
    if (!base || grade(run, excusable).pass) return false
    const newFailures = less(failuresIn(run, excusable), failuresIn(base, excusable))
    return grade(base, excusable).pass || newFailures.length > 0 || ran(run.report) < ran(base.report)
  }
  if (control.unprepared?.kind !== "setup" && !control.runs.some(isWorse)) return undefined
  const message = `The dependencies changed, and after \`${installs.join("; ")}\` the base breaks too, perhaps for want of install scripts. Pass a --setup that installs them.`
  return { kind: "dependencies", message, output: "" }
})

const compareNames = (before: ReadonlyArray<CheckRun>, after: ReadonlyArray<CheckRun>) => {
  const comparable = (_: CheckRun, index: number) =>
    [before[index], after[index]].every((run) => run?.kind === "check" && isFullyNamed(run.report))
  const [was = [], is = []] = [before, after].map((runs) => [
    ...new Set(runs.filter(comparable).flatMap(({ report }) => namesIn(report))),
  ])
  return { testsAdded: less(is, was).slice(0, 500), testsRemoved: less(was, is).slice(0, 500) }
}
