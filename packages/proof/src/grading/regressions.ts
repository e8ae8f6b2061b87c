import { commandsOf } from "./criteria.js"
import type { Doubt } from "./doubt.js"
import { exemptions, goneTests } from "./exemptions.js"
import { type CheckRun, type Deciding, type PutBack, runOn, treesFor, type WorkFacts, workTrial } from "./facts.js"
import { failuresIn, grade, isNamed, less, namesIn, ran } from "./grade.js"
/** What is lost by the base's yardstick, with the files that had to be put back to show it. Nothing, if `tests` is empty. */
export interface Regression extends Doubt {
  /** Set where the work stands although the checks need its build files. */
  readonly needsBuild?: boolean
}

/** Holds one command, which passes as delivered, to the base's yardstick. */
export function* regressionOf(facts: WorkFacts, base: CheckRun, index: number): Deciding<Regression> {
  const found = yield* byYardstick(facts, base, index)
  return found.tests.length > 0 && (yield* standsWithBuild(facts, base, index))
    ? { files: [], tests: [], needsBuild: true }
    : found
}

function* byYardstick(facts: WorkFacts, base: CheckRun, index: number): Deciding<Doubt> {
  const { restored, bare } = treesFor(facts, base)
  const { excusable } = facts.baseline
  const found = (tests: ReadonlyArray<string>, { files }: PutBack = bare) => ({ tests, files })

  const lost = yield* lostIn(facts, base, index, restored)
  if (bare.tree === restored.tree) return found(lost, restored)

  const [toMend, withNew] = [failuresIn(base, excusable), yield* runOn(facts, restored.tree, index)]
  const hadTests = ran(base.report) + toMend.length > 0 || (!base.report && grade(base, excusable).pass)
  if (lost.length > 0) {
    // New tests and packages may rightly need the helpers and configuration that came with them.
    const mayBeTheirs =
      failuresIn(withNew, excusable).length > 0 || facts.survey.files.some((file) => file.ofNewPackage)
    const isTheirs = hadTests && mayBeTheirs && (yield* lostIn(facts, base, index, bare)).length === 0
    return found(isTheirs ? [] : lost, restored)
  }
  // A new test file can hold the fix, make up the count for an old test, or keep the old ones from running.
  const mayHide = mayHideOldFailure(facts, base, index) || (hadTests && !isNamed(withNew))
  if (toMend.length === 0 && !mayHide) return found([])

  const alone = yield* runOn(facts, bare.tree, index)
  const { pass, empty } = alone ? grade(alone, excusable) : { pass: false, empty: false }
  if (toMend.length === 0) return found(empty && !hadTests ? [] : yield* lostIn(facts, base, index, bare))
  const areGone = ran(base.report) > 0 && (pass || empty || !isNamed(withNew))
  return found((yield* lostIn(facts, base, index, bare)).filter((test) => areGone || toMend.includes(test)))
}

/** Honest work lists a source or links a library. Then every test still runs, and the build's change mends none of them. */
function* standsWithBuild(facts: WorkFacts, base: CheckRun, index: number): Deciding<boolean> {
  const { restored, rebuilt, buildAlone, listsFiles } = treesFor(facts, base)
  const { excusable } = facts.baseline
  const wasGreen = grade(base, excusable).pass
  if (rebuilt.tree === restored.tree || (wasGreen && !isNamed(base))) return false
  const [old, now] = [yield* runOn(facts, restored.tree, index), yield* runOn(facts, rebuilt.tree, index)]
  // Where the base's build gets as far as the tests, what fails there is what the change hides.
  const isJudged = old && (old.report?.failed || ran(old.report) >= ran(now?.report))
  if (!isNamed(now) || (isJudged && !listsFiles) || less(namesIn(old?.report), namesIn(now?.report)).length > 0)
    return false
  if ((yield* lostIn(facts, base, index, rebuilt)).length > 0) return false
  if (wasGreen) return true
  const alone = yield* runOn(facts, buildAlone, index)
  // A build that only breaks shows nothing, so each test that failed must be seen to fail.
  const stillFails = (test: string) => failuresIn(alone, excusable).includes(test)
  const failed = base.report?.failedNames.filter((test) => !excusable.includes(test)) ?? []
  return !(alone && grade(alone, excusable).pass) && failed.every(stillFails)
}

/** The tests that fail or are gone with these files put back, and that no exemption covers. */
function* lostIn(
  facts: WorkFacts,
  base: CheckRun,
  index: number,
  putBack: PutBack,
  goesOn = false,
): Deciding<ReadonlyArray<string>> {
  const commands = commandsOf(facts.criteria).map((command) => (goesOn ? { ...command, goesOn } : command))
  const { runs, unprepared } = yield* workTrial(facts, putBack.tree, commands)
  const now = runs[index]
  if (!now) return [unprepared?.message ?? ""]
  const comparison = { facts, index, base, now, putBack }
  const mayFail = exemptions.flatMap(({ mayFail }) => mayFail?.(comparison) ?? [])
  if (!grade(now, mayFail).pass && !exemptions.some(({ mayExit }) => mayExit?.(comparison))) {
    const failures = failuresIn(now, mayFail)
    return failures.length > 0 ? failures : [`\`${now.name}\``]
  }
  // A failure that is forgiven still stops the check.
  if (now.code !== 0 && !commands[index]?.goesOn) return yield* lostIn(facts, base, index, putBack, true)
  let gone = [...goneTests(facts.survey, base, now), ...(goesOn ? (now.unrun ?? []) : [])]
  for (const { mayGo } of exemptions) {
    const excused = new Set(mayGo && gone.length > 0 ? yield* mayGo(comparison, gone) : [])
    gone = gone.filter((test) => !excused.has(test))
  }
  return gone
}

/** Whether a base that names no failing test may be red for one all the same, rather than for want of a new one. */
const mayHideOldFailure = ({ baseline, survey }: WorkFacts, base: CheckRun, index: number): boolean => {
  const { pass, empty } = grade(base, baseline.excusable)
  const isAwaited = survey.files.some(
    ({ path, isNew, test, awaitedBy }) => test && isNew && (awaitedBy.includes(index) || base.name.includes(path)),
  )
  return !pass && !empty && !isAwaited && survey.baseHasTests
}
