import type { TestReport } from "./runner.js"

/** A report that is still being read. */
export interface Tally {
  passed: number
  failed: number
  readonly passedNames: Array<string>
  readonly failedNames: Array<string>
  readonly skippedNames: Array<string>
  readonly broken: Array<string>
  readonly hollow: Array<string>
}

export const emptyTally = (): Tally => ({
  passed: 0,
  failed: 0,
  passedNames: [],
  failedNames: [],
  skippedNames: [],
  broken: [],
  hollow: [],
})

export const addName = (tally: Tally, name: string, passed: boolean): void => {
  const names = passed ? tally.passedNames : tally.failedNames
  names.push(name)
}

/** For a run that printed no totals, or whose totals were cut off. */
export const countedByName = (tally: Tally): Tally => ({
  ...tally,
  passed: tally.passedNames.length,
  failed: tally.failedNames.length,
})

/** The number before a word in totals such as "1 failed, 2 passed". */
export const countOf = (totals: string, word: string): number =>
  Number(new RegExp(`\\b(\\d+) ${word}\\b`).exec(totals)?.[1] ?? 0)

/** For a runner that only counts them. */
export const unnamedSkips = (count: number): Array<string> =>
  Array(Math.min(count, 10_000)).fill("one that the runner does not name")

export const sum = (reports: ReadonlyArray<TestReport>): TestReport | undefined =>
  reports.length === 0
    ? undefined
    : {
        passed: reports.reduce((total, report) => total + report.passed, 0),
        failed: reports.reduce((total, report) => total + report.failed, 0),
        passedNames: reports.flatMap((report) => report.passedNames),
        failedNames: reports.flatMap((report) => report.failedNames),
        skippedNames: reports.flatMap((report) => report.skippedNames ?? []),
        ...(reports.some((report) => report.byExitCode) && { byExitCode: true }),
        broken: [...new Set(reports.flatMap((report) => report.broken))],
        hollow: [...new Set(reports.flatMap((report) => report.hollow))],
        ...(reports.some((report) => report.unexpectedPasses) && {
          unexpectedPasses: reports.flatMap((report) => report.unexpectedPasses ?? []),
        }),
      }

export const indexesOf = (lines: ReadonlyArray<string>, pattern: RegExp): ReadonlyArray<number> => [
  ...lines.keys().filter((index) => pattern.test(lines[index] ?? "")),
]

export interface Segment {
  readonly lines: ReadonlyArray<string>
  /** The line that ended the run. What follows the last such line is a run without one. */
  readonly end: string | undefined
}

/** Cuts the output after each line that `end` matches, reads each part, and adds them up. */
export const readRuns = (
  lines: ReadonlyArray<string>,
  end: RegExp,
  read: (run: Segment) => TestReport | undefined,
): TestReport | undefined => {
  const ends = [...indexesOf(lines, end), lines.length]
  return sum(
    ends.flatMap((last, at) => read({ lines: lines.slice((ends[at - 1] ?? -1) + 1, last), end: lines[last] }) ?? []),
  )
}
