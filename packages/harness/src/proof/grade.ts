import type { TestReport } from "../runners/runner.js"
import { listed } from "../text.js"
import type { CheckRun } from "./trial.js"

export interface Grade {
  readonly pass: boolean
  /** It did not pass only because it found no tests. */
  readonly empty: boolean
  /** The failing tests that were excused. */
  readonly excused: ReadonlyArray<string>
  readonly detail: string
}

export const ran = (report: TestReport | undefined): number => (report ? report.passed + report.failed : 0)

export const namesIn = (report: TestReport | undefined): ReadonlyArray<string> =>
  report ? [...report.passedNames, ...report.failedNames] : []

/** The tests that failed and the files that did not load, by name. */
export const failuresIn = (run: CheckRun | undefined, excusable: ReadonlyArray<string>): ReadonlyArray<string> =>
  [...(run?.report?.failedNames ?? []), ...(run?.report?.broken ?? [])].filter((test) => !excusable.includes(test))

/** Exit 0 is not enough where the runner's output can be read. `excusable` are tests that may fail. */
export const grade = ({ code, output, report }: CheckRun, excusable: ReadonlyArray<string>): Grade => {
  const excused = report?.failedNames.filter((test) => excusable.includes(test)) ?? []
  const graded = (pass: boolean, why: string, more: Partial<Grade> = {}): Grade => ({
    pass,
    empty: false,
    excused,
    detail: pass ? why : `${why}\n${output}`.trimEnd(),
    ...more,
  })
  if (code === null) return graded(false, "Ran out of time.")
  if (!report) return graded(code === 0, `Exit code ${code}.`)

  const { passed, failed, failedNames, broken } = report
  if (broken.length > 0) return graded(false, `Failed outside any test: ${listed(broken)}.`)
  if (ran(report) === 0) return graded(false, "No test ran.", { empty: true })

  const unexcused = failedNames.filter((test) => !excusable.includes(test))
  if (failed > excused.length || unexcused.length > 0) {
    return graded(
      false,
      `${failed} of ${tests(ran(report))} failed${unexcused.length > 0 ? `: ${listed(unexcused, 5)}` : ""}.`,
    )
  }
  if (failed > 0) return graded(true, `${tests(passed)} passed. Excused: ${listed(excused)}.`)
  return code === 0
    ? graded(true, `${tests(passed)} passed.`)
    : graded(false, `Exit code ${code}, though ${tests(passed)} passed.`)
}

export const tests = (count: number): string => `${count} ${count === 1 ? "test" : "tests"}`

/** The items of `all` that `some` does not account for, repeats counted. */
export const less = (all: ReadonlyArray<string>, some: ReadonlyArray<string>): ReadonlyArray<string> => {
  const left = Map.groupBy(some, (name) => name)
  return all.filter((name) => left.get(name)?.pop() === undefined)
}

/** Whether a run names all its tests. Otherwise only its counts can be compared. */
export const isFullyNamed = (report: TestReport | undefined): boolean => namesIn(report).length >= ran(report)

/** A file that did not load on the base gave no names to miss. pytest's names start with their file. */
const ranNothingOf = (report: TestReport, file: string): boolean => {
  const files = namesIn(report).map((name) => /^([^\s:]+\.\w+)::/.exec(name)?.[1])
  const isTestFile = /(^|[/_])tests?[._][^/]*$/.test(file)
  const namesFiles = isFullyNamed(report) && !files.includes(undefined)
  return report.hollow.includes(file) || (isTestFile && namesFiles && !files.includes(file))
}

/** What ran on the base and did not run now: by name where the runner gives names, and otherwise in a phrase. */
export const missingTests = (base: CheckRun, now: CheckRun): ReadonlyArray<string> => {
  if (!base.report) return []
  const { report } = now
  if (!report) return ["all tests (the runner reported nothing)"]
  const cutShort = base.report.broken.filter((file) => ranNothingOf(report, file)).map((file) => `the tests of ${file}`)
  const byName = isFullyNamed(now.report) ? less(namesIn(base.report), namesIn(now.report)) : []
  const fewer = ran(base.report) - ran(now.report) - byName.length
  return [...cutShort, ...byName, ...(fewer > 0 ? [`${tests(fewer)} that the runner does not name`] : [])]
}
