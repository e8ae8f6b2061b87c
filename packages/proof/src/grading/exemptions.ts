import {
  type CheckRun,
  type Deciding,
  type PutBack,
  type Survey,
  treesFor,
  type WorkFacts,
  workTrial,
} from "./facts.js"
import { grade, less, missingTests, namesIn, ran } from "./grade.js"
import { onBaseAgain, twiceMore } from "./repeats.js"
/** One command, on the base and on the work with the base's yardstick put back. */
export interface Comparison {
  readonly facts: WorkFacts
  readonly index: number
  readonly base: CheckRun
  readonly now: CheckRun
  readonly putBack: PutBack
}

/** A reason not to hold against the work what it seems to have lost. */
export interface Exemption {
  readonly name: string
  /** The tests that may fail. */
  readonly mayFail?: (comparison: Comparison) => ReadonlyArray<string>
  /** Whether the command may fail, though none of its tests does. */
  readonly mayExit?: (comparison: Comparison) => boolean
  /** Those of `gone` that may have gone. */
  readonly mayGo?: (comparison: Comparison, gone: ReadonlyArray<string>) => Deciding<ReadonlyArray<string>>
}

export const exemptions: ReadonlyArray<Exemption> = [
  { name: "known failure", mayFail: ({ facts }) => facts.baseline.excusable },

  // The base's tests may expect a failure that the work has mended.
  { name: "strict xfail", mayFail: ({ now }) => now.report?.unexpectedPasses ?? [] },

  // The base's tests cannot cover what the work has added.
  {
    name: "coverage threshold",
    mayExit: ({ now: { code, report, lacksCoverage = false }, putBack }) =>
      putBack.onlyTests &&
      lacksCoverage &&
      code !== null &&
      ran(report) > 0 &&
      report?.failed === 0 &&
      report.broken.length === 0,
  },

  // A name with a date or a random value in it goes missing on the base too.
  {
    name: "unsteady name",
    *mayGo({ facts, index, base, now }): Deciding<ReadonlyArray<string>> {
      const others = (yield* twiceMore(facts, { spec: onBaseAgain(facts), index, run: base })).flatMap((run) =>
        run ? [namesIn(run.report)] : [],
      )
      const fewest = Math.min(...[namesIn(base.report), ...others].map(({ length }) => length))
      return namesIn(now.report).length >= fewest ? others.flatMap((names) => less(namesIn(base.report), names)) : []
    },
  },

  // An allowed file excuses only its own tests: those that it has dropped, and those that are back when it is.
  {
    name: "allowed edit",
    *mayGo({ facts, index, base, now }, gone): Deciding<ReadonlyArray<string>> {
      const { strict, restored, dropped, deleted } = treesFor(facts, base)
      if (strict === restored.tree) return []
      const isDropped = (test: string) => dropped.includes(test) || deleted.some((path) => test.includes(path))
      const run = gone.every(isDropped) ? undefined : (yield* workTrial(facts, strict)).runs[index]
      if (!run) return gone.filter(isDropped)
      const isNamed = (test: string) => namesIn(base.report).includes(test)
      // The old tests may not load at all on work that rightly changed what they call. Then only names can be held to.
      const loads = grade(run, []).pass || (ran(run.report) > 0 && run.report?.broken.length === 0)
      if (!loads && ran(now.report) > 0) return gone.filter((test) => isDropped(test) || !isNamed(test))
      const still = goneTests(facts.survey, base, run)
      return gone.filter(
        (test) => isDropped(test) || (isNamed(test) ? !still.includes(test) && !!run.report : still.length === 0),
      )
    },
  },
]

/** What ran on the base and did not run now. A base that failed may have stopped before it gave any names to miss. */
export const goneTests = ({ unlinked }: Survey, base: CheckRun, now: CheckRun): ReadonlyArray<string> => {
  const named = missingTests(base, now)
  const stopped = base.code !== 0
  const unbuilt = stopped && now.report && ran(base.report) === 0 ? unlinked : []
  const silenced = stopped && named.length === 0 ? less(now.silenced ?? [], base.report?.hollow ?? []) : []
  return [...named, ...[...unbuilt, ...silenced].map((path) => `the tests of ${path}`)]
}
