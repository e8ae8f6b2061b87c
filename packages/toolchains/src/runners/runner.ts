import { Schema } from "effect"
import type { TapDocument } from "./tap-documents.js"
/** What a run's output says about its tests. */
export class TestReport extends Schema.Opaque<TestReport>()(
  Schema.Struct({
    /** From the runner's own totals where it prints them. A file that stands in for its tests is not counted. */
    passed: Schema.Int,
    failed: Schema.Int,
    /**
     * The names that the output gives, which may be fewer than the counts, and may repeat. A name is the same from run
     * to run: it has no time, line number or checkout path in it. Skipped tests are in neither list.
     */
    passedNames: Schema.Array(Schema.String),
    failedNames: Schema.Array(Schema.String),
    /** Files or packages that failed to load or compile, and errors outside any test. */
    broken: Schema.Array(Schema.String),
    /** Files that the runner reported as passing though no test of theirs ran, under the names that `broken` uses. */
    hollow: Schema.Array(Schema.String),
    skippedNames: Schema.optionalKey(Schema.Array(Schema.String)),
    /** Set where a test is a whole program that passed by its exit code, and so may have passed by exiting early. */
    byExitCode: Schema.optionalKey(Schema.Boolean),
    /** Those of `failedNames` that failed only by passing, since they are marked as bound to fail. */
    unexpectedPasses: Schema.optionalKey(Schema.Array(Schema.String)),
  }),
) {}

export interface Reporting {
  /** A folder of this run's own, as the check sees it. Each `.xml` or `.tap` file that is left there is read. */
  readonly folder: string
  /** Those that the check is seen to run. */
  readonly programs: ReadonlyArray<string>
  /** Whether the tree has such a file. */
  readonly has: (path: RegExp) => boolean
}

export interface Reading {
  /** Names that look like a file's, and are known to be no test file's. */
  readonly notFiles: ReadonlySet<string>
  /** The TAP among the lines. */
  readonly tap: ReadonlyArray<TapDocument>
}

export interface Runner {
  /** Variables that make the runner name its tests, given those that the check would otherwise get. */
  readonly environment?: (
    inherited: Readonly<Record<string, string>>,
    check: Reporting,
  ) => Readonly<Record<string, string>>
  /** Files that those variables name, by their names in `Reporting.folder`. */
  readonly hooks?: Readonly<Record<string, string>>
  /** Globs for the JUnit XML that it writes unasked, given the tree's paths. */
  readonly reports?: (paths: ReadonlyArray<string>) => ReadonlyArray<string>
  /**
   * Reads the lines of stdout and stderr together, without colour, and with the checkout's path made relative. Returns nothing when
   * this runner did not write any of it. "No tests found", in whatever words, is a report with nothing in it.
   */
  readonly read?: (lines: ReadonlyArray<string>, context: Reading) => TestReport | undefined
  /** Whether a file that it found `hollow` is by its text a plain script of assertions, and so is one test. */
  readonly isOneTest?: (path: string, content: string) => boolean
  /** Whether a file's text declares tests for this runner. */
  readonly declaresTests?: (path: string, content: string) => boolean
  /** What it prints of a failure that is no test's, which the first group names. */
  readonly otherFailure?: RegExp
  /** What it prints when it fails a run for too little coverage. */
  readonly coverageShortfall?: RegExp
}
