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
}

export interface Runner {
  /** Variables that make the runner name its tests, given those that the check would otherwise get. */
  readonly environment?: (inherited: Readonly<Record<string, string>>) => Readonly<Record<string, string>>
  /**
   * Reads the lines of stdout and stderr together, without colour, and with the checkout's path made relative. Returns nothing when
   * this runner did not write any of it. "No tests found", in whatever words, is a report with nothing in it.
   */
  readonly read: (lines: ReadonlyArray<string>) => TestReport | undefined
  /** Whether a file that it found `hollow` is by its text a plain script of assertions, and so is one test. */
  readonly isOneTest?: (path: string, content: string) => boolean
}
