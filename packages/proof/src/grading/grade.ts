import { foreignFrame, type TestReport } from "#toolchains"
import { clip, listed } from "#wording"
import type { CheckRun } from "./facts.js"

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
export const grade = (run: CheckRun, excusable: ReadonlyArray<string>): Grade => {
  const { code, report, cause } = run
  const excused = report?.failedNames.filter((test) => excusable.includes(test)) ?? []
  const graded = (pass: boolean, why: string, more: Partial<Grade> = {}): Grade => ({
    pass,
    empty: false,
    excused,
    detail: pass ? why : `${why}${cause ? ` ${cause}` : ""}\n${accountOf(run, excusable)}`.trimEnd(),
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
      `${failed} of ${tests(ran(report))} failed${unexcused.length > 0 ? `: ${listed([...new Set(unexcused)], 5)}` : ""}.`,
    )
  }
  if (failed > 0) return graded(true, `${tests(passed)} passed. Excused: ${listed(excused)}.`)
  return code === 0
    ? graded(true, `${tests(passed)} passed.`)
    : graded(false, `Exit code ${code}, though ${tests(passed)} passed.`)
}

/** Each failing test's own output first, and then whatever else the log holds. */
const accountOf = ({ failures = [], output }: CheckRun, excusable: ReadonlyArray<string>): string => {
  const own = failures.filter(({ test }) => !excusable.includes(test))
  if (own.length === 0) return output
  const shown = new Set(own.flatMap(({ output }) => output.split("\n")))
  const rest = output.split("\n").filter((line) => line !== "" && !shown.has(line) && !foreignFrame.test(line))
  return [
    ...own.map(({ test, output }) => `FAILED ${test}\n${output}`),
    `The rest of the log:\n${clip(rest.join("\n"), 2000)}`,
  ].join("\n\n")
}

export const tests = (count: number): string => `${count} ${count === 1 ? "test" : "tests"}`

/** The items of `all` that `some` does not account for, repeats counted. */
export const less = (all: ReadonlyArray<string>, some: ReadonlyArray<string>): ReadonlyArray<string> => {
  const left = Map.groupBy(some, (name) => name)
  return all.filter((name) => left.get(name)?.pop() === undefined)
}

/** Whether a run names all its tests. Otherwise only its counts can be compared. */
export const isFullyNamed = (report: TestReport | undefined): boolean => namesIn(report).length >= ran(report)

/** Whether every test that ran is known by its name. */
export const isNamed = (run: CheckRun | undefined): boolean => ran(run?.report) > 0 && isFullyNamed(run?.report)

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

/** Whether a failure stands: the command failed every time, and where tests are named, one of them did. */
export const isSteadilyRed = (runs: ReadonlyArray<CheckRun | undefined>, excusable: ReadonlyArray<string>): boolean => {
  if (runs.some((run) => !run || grade(run, excusable).pass)) return false
  const failures = runs.map((run) => failuresIn(run, excusable))
  return (
    failures.some((names) => names.length === 0) ||
    (failures[0] ?? []).some((test) => failures.every((names) => names.includes(test)))
  )
}

export const outcomeOf = ({ pass }: Pick<Grade, "pass">): "pass" | "fail" => (pass ? "pass" : "fail")
