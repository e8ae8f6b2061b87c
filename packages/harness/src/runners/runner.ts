/** What a run's output says about its tests. */
export interface TestReport {
  /** From the runner's own totals where it prints them. A file that stands in for its tests is not counted. */
  readonly passed: number
  readonly failed: number
  /**
   * The names that the output gives, which may be fewer than the counts, and may repeat. A name is the same from run
   * to run: it has no time, line number or checkout path in it. Skipped tests are in neither list.
   */
  readonly passedNames: ReadonlyArray<string>
  readonly failedNames: ReadonlyArray<string>
  /** Files or packages that failed to load or compile, and errors outside any test. */
  readonly broken: ReadonlyArray<string>
  /** Files that the runner reported as passing though no test of theirs ran, under the names that `broken` uses. */
  readonly hollow: ReadonlyArray<string>
  /** Those of `failedNames` that failed only by passing, since they are marked as bound to fail. */
  readonly unexpectedPasses?: ReadonlyArray<string>
}

export interface Runner {
  /** Variables that make the runner name its tests, given those that the check would otherwise get. */
  readonly environment?: (inherited: Readonly<Record<string, string>>) => Readonly<Record<string, string>>
  /**
   * Reads the lines of stdout and stderr together, without colour, and with the checkout's path made relative. Returns nothing when
   * this runner did not write any of it. "No tests found", in whatever words, is a report with nothing in it.
   * `notFiles` are names that look like a file's, and are known to be no test file's.
   */
  readonly read: (lines: ReadonlyArray<string>, notFiles?: ReadonlySet<string>) => TestReport | undefined
  /** Whether a file that it found `hollow` is by its text a plain script of assertions, and so is one test. */
  readonly isOneTest?: (path: string, content: string) => boolean
  /** Whether a file's text declares tests for this runner. */
  readonly declaresTests?: (path: string, content: string) => boolean
  /** What it prints when it fails a run for too little coverage. */
  readonly coverageShortfall?: RegExp
}
