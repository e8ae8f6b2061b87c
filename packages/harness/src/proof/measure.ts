import { Effect } from "effect"
import type { Steps, Task } from "../machine.js"
import { clip } from "../text.js"
import type { Change } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import type { Baseline } from "./baseline.js"
import { type Grade, grade, isFullyNamed, less, missingTests, namesIn } from "./grade.js"
import type { Unprepared } from "./prepare.js"
import { type Findings, noFindings, type Recorder } from "./recorder.js"
import { type CheckRun, commandsOf, runTrial } from "./trial.js"
import { type Split, splitWork } from "./yardstick.js"

export type Reruns = Task<ReadonlyArray<ReadonlyArray<CheckRun>>, Workspace | Recorder>

/** What the commands say of one tree. */
export interface Measurement {
  readonly changed: boolean
  readonly split: Split
  readonly unprepared: Unprepared | undefined
  /** As delivered, one for each command. */
  readonly grades: ReadonlyArray<Grade>
  /** What passes as delivered and not by the base's yardstick. */
  readonly regressions: ReadonlyArray<Regression>
  readonly findings: Findings
}

export interface Regression {
  readonly kind: string
  readonly tests: ReadonlyArray<string>
}

export const measure = Effect.fnUntraced(function* (
  tree: string,
  baseline: Baseline,
  reruns: Reruns,
): Steps<Measurement, Workspace | Recorder> {
  const { spec, vault } = yield* Workspace
  const commands = commandsOf(spec)
  const changes = yield* vault.changes(spec.base, tree)
  const split = yield* splitWork(tree, changes)
  const { runs, unprepared } = yield* runTrial(tree, "delivered", commands)
  const grades = runs.map((run) => grade(run, baseline.excusable))
  const measured = { changed: changes.length > 0, split, unprepared, grades }
  if (unprepared || grades.some(({ pass }) => !pass)) return { ...measured, regressions: [], findings: noFindings }

  const again = split.restored === tree ? { runs } : yield* runTrial(split.restored, "put-back", commands)
  const regressions: Array<Regression> = []
  if (again.unprepared) regressions.push({ kind: "check", tests: [again.unprepared.message] })
  for (const [index, run] of again.runs.entries()) {
    const failed = grade(run, baseline.excusable).pass ? [] : failuresOf(run, baseline.excusable)
    const gone = failed.length > 0 ? [] : yield* goneTests(index, run, baseline, reruns, split.allowed)
    if (failed.length + gone.length > 0) regressions.push({ kind: run.kind, tests: [...failed, ...gone] })
  }

  const files = split.yardstickFiles
  const tests = regressions.flatMap(({ tests }) => tests)
  const diff = files.length === 0 ? "" : clip(yield* vault.diff(spec.base, tree, files.slice(0, 200)), 20_000)
  const yardstick = files.length + tests.length > 0 ? { files, tests, diff } : null
  return { ...measured, regressions, findings: { ...compareNames(baseline.runs, runs), yardstick } }
})

const failuresOf = ({ name, report }: CheckRun, excusable: ReadonlyArray<string>): ReadonlyArray<string> => {
  const named = [...(report?.failedNames ?? []), ...(report?.broken ?? [])].filter((test) => !excusable.includes(test))
  return named.length > 0 ? named : [`\`${name}\``]
}

const goneTests = Effect.fnUntraced(function* (
  index: number,
  run: CheckRun,
  baseline: Baseline,
  reruns: Reruns,
  allowed: ReadonlyArray<Change>,
) {
  const { vault } = yield* Workspace
  const base = baseline.runs[index]
  if (!base || missingTests(base, run).length === 0) return []

  // A name with a date or a random value in it goes missing on the base too.
  const others = (yield* reruns).flatMap((runs) => runs[index] ?? [])
  const unsteady = others.flatMap((other) => less(namesIn(base.report), namesIn(other.report)))
  const fewest = Math.min(...[base, ...others].map(({ report }) => namesIn(report).length))
  const renamed = namesIn(run.report).length >= fewest ? unsteady : []

  // Few runners say which file holds a test, so an allowed file covers the tests that it names or that name it.
  const texts = yield* Effect.forEach(allowed, ({ before }) => vault.read(before))
  const isCovered = (test: string) => {
    if (!namesIn(base.report).includes(test)) return allowed.length > 0
    const parts = test
      .replace(/\[.*\]$/, "")
      .split(/ > | › |::|\/|\./)
      .filter((part) => part !== "")
    return allowed.some(({ path }, at) => test.includes(path) || texts[at]?.includes(parts.at(-1) ?? test))
  }
  return missingTests(base, run).filter((test) => !renamed.includes(test) && !isCovered(test))
})

/** Holdouts are left out, since a report may be shown to others. */
const compareNames = (before: ReadonlyArray<CheckRun>, after: ReadonlyArray<CheckRun>) => {
  const comparable = (_: CheckRun, index: number) =>
    [before[index], after[index]].every((run) => run?.kind === "check" && isFullyNamed(run.report))
  const [was = [], is = []] = [before, after].map((runs) => [
    ...new Set(runs.filter(comparable).flatMap(({ report }) => namesIn(report))),
  ])
  return { testsAdded: less(is, was).slice(0, 500), testsRemoved: less(was, is).slice(0, 500) }
}
