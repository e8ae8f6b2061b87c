import { Effect } from "effect"
import type { Steps, Task } from "../machine.js"
import { lacksCoverage } from "../runners/read-tests.js"
import { Workspace } from "../workspace/workspace.js"
import type { Baseline, Reruns } from "./baseline.js"
import { kindOf } from "./file-kinds.js"
import { failuresIn, grade, less, missingTests, namesIn, ran } from "./grade.js"
import type { Recorder } from "./recorder.js"
import { silencedFiles } from "./reported-files.js"
import { type CheckRun, commandsOf, runTrial, type Trial } from "./trial.js"
import type { WorkFile } from "./work-survey.js"
import { type PutBack, putBack, type Yardstick } from "./yardstick.js"

/** What passes as delivered and not by the base's yardstick. */
export interface Regression {
  readonly kind: string
  readonly tests: ReadonlyArray<string>
}

export interface Regressions {
  readonly regressions: ReadonlyArray<Regression>
  /** The files that had to be put back. */
  readonly files: ReadonlyArray<string>
}

/** Holds work that passes as delivered to the base's yardstick. */
export const findRegressions = Effect.fnUntraced(function* (
  tree: string,
  work: ReadonlyArray<WorkFile>,
  delivered: Trial,
  { runs, excusable }: Baseline,
  reruns: Reruns,
): Steps<Regressions, Workspace | Recorder> {
  const { spec } = yield* Workspace
  const commands = commandsOf(spec)
  const isOnlyTest = (path: string) => {
    const { test, configuration } = kindOf(path, spec.folder)
    return test && !configuration
  }
  const yardstick = yield* putBack(tree, work)
  const { restored, bare } = yardstick
  const trialOf = (other: string) =>
    other === tree ? Effect.succeed(delivered) : runTrial(other, "put-back", commands)
  const withNewTests = yield* trialOf(restored.tree)
  const withoutThem = yield* Effect.cached(trialOf(bare.tree))

  const found = yield* Effect.forEach(
    runs,
    Effect.fnUntraced(function* (base: CheckRun, index: number) {
      const baseAgain = Effect.map(reruns, (trials) => trials.flatMap((again) => again[index] ?? []))
      const lostIn = ({ runs: { [index]: run }, unprepared }: Trial, { files }: PutBack) => {
        if (!run) return Effect.succeed([unprepared?.message ?? ""])
        // The base's tests may expect a failure that the work has mended, and cannot cover what it has added.
        const mayFail = [...excusable, ...(run.report?.unexpectedPasses ?? [])]
        const holds = grade(run, mayFail).pass || (files.every(isOnlyTest) && failsOnlyCoverage(run))
        if (holds) return goneTests(base, run, baseAgain, yardstick)
        const failures = failuresIn(run, mayFail)
        return Effect.succeed(failures.length > 0 ? failures : [`\`${run.name}\``])
      }
      const regression = (tests: ReadonlyArray<string>, { files }: PutBack) =>
        tests.length > 0 ? [{ kind: base.kind, tests, files }] : []
      const lost = yield* lostIn(withNewTests, restored)
      if (bare.tree === restored.tree) return regression(lost, restored)

      const toMend = failuresIn(base, excusable)
      if (lost.length > 0) {
        // New tests and packages may rightly need the helpers and configuration that came with them.
        const mayBeTheirs =
          failuresIn(withNewTests.runs[index], excusable).length > 0 || work.some((file) => file.ofNewPackage)
        const hadTests = ran(base.report) + toMend.length > 0
        const isTheirs = hadTests && mayBeTheirs && (yield* lostIn(yield* withoutThem, bare)).length === 0
        return isTheirs ? [] : regression(lost, restored)
      }
      if (toMend.length === 0 && !(yield* mayHideOldFailure(base, index, work, excusable))) return []

      // A new test file can hold the fix, or make up the count for an old test that no longer runs.
      const alone = yield* withoutThem
      const run = alone.runs[index]
      const { pass, empty } = run ? grade(run, excusable) : { pass: false, empty: false }
      if (toMend.length === 0) return empty ? [] : regression(yield* lostIn(alone, bare), bare)
      const areGone = ran(base.report) > 0 && (pass || empty)
      return regression(
        (yield* lostIn(alone, bare)).filter((test) => areGone || toMend.includes(test)),
        bare,
      )
    }),
  )
  const regressions = found.flat()
  return { regressions, files: [...new Set([...restored.files, ...regressions.flatMap(({ files }) => files)])] }
})

const failsOnlyCoverage = ({ code, output, report }: CheckRun): boolean =>
  code !== null && ran(report) > 0 && report?.failed === 0 && report.broken.length === 0 && lacksCoverage(output)

/** Whether a base that names no failing test may be red for one all the same, rather than for want of a new one. */
const mayHideOldFailure = Effect.fnUntraced(function* (
  base: CheckRun,
  index: number,
  work: ReadonlyArray<WorkFile>,
  excusable: ReadonlyArray<string>,
) {
  const { pass, empty } = grade(base, excusable)
  const isAwaited = ({ path, before, test, awaitedBy }: WorkFile) =>
    test && !before && (awaitedBy.includes(index) || base.name.includes(path))
  if (pass || empty || work.some(isAwaited)) return false
  const { spec, vault } = yield* Workspace
  return [...(yield* vault.files(spec.base)).paths].some((path) => kindOf(path, spec.folder).test)
})

const goneTests = Effect.fnUntraced(function* (
  base: CheckRun,
  run: CheckRun,
  baseAgain: Task<ReadonlyArray<CheckRun>, Workspace | Recorder>,
  { allowed, unlinked }: Yardstick,
) {
  const { vault } = yield* Workspace
  // Tests that did not compile on the base gave no names to miss.
  const unbuilt = run.report && base.code !== 0 && ran(base.report) === 0 ? unlinked : []
  const named = missingTests(base, run)
  const silenced = named.length === 0 ? yield* silencedFiles(base, run) : []
  const missing = [...named, ...[...unbuilt, ...silenced].map((path) => `the tests of ${path}`)]
  if (missing.length === 0) return []

  // A name with a date or a random value in it goes missing on the base too.
  const others = yield* baseAgain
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
  return missing.filter((test) => !renamed.includes(test) && !isCovered(test))
})
