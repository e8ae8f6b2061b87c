import type { CriterionResult, Evidence, Outcome } from "#core"
import { confirmBase } from "./baseline.js"
import { commandsOf } from "./criteria.js"
import {
  type Baseline,
  type Deciding,
  type Survey,
  type TrialSpec,
  treesFor,
  trialOf,
  type WorkFacts,
  workTrial,
} from "./facts.js"
import { failuresIn, grade, isNamed, less, namesIn, ran } from "./grade.js"
import { staysRed } from "./repeats.js"
/**
 * Whether a command's failure on the base can prove anything. One that fails for want of tests would be "fixed" by any
 * test at all, and so would one that names a test script for the agent to write.
 */
export const canBeChecked = (
  { runs, excusable }: Baseline,
  before: ReadonlyArray<Outcome | null>,
  files: Survey["files"] = [],
): boolean =>
  runs.some((run, index) => {
    const awaitsTest = files.some(({ test, awaitedBy }) => test && awaitedBy.includes(index))
    const hasFailingTest = failuresIn(run, excusable).length > 0
    return before[index] === "fail" && !grade(run, excusable).empty && (hasFailingTest || !awaitsTest)
  })

/** By how the new tests fail on the base's source. `unread` is where the output is not a known runner's. */
const doubts = {
  assertion: [],
  load: ["On the base's source the new tests merely failed to compile or load. No assertion was seen to fail."],
  unread: [
    "The check's output names no tests, so on the base's source the new ones may merely have failed to compile.",
  ],
} as const

const unequipped =
  "The base failed before its tests could, and it has other dependencies than you have installed, so that proves nothing."

const uninstalled = "The base passes too once its own dependencies are installed, so its failure proves nothing."

/** The strongest evidence that applies, given that every criterion passes. `confirmed` is what `confirmBase` gave. */
export function* weighEvidence(
  facts: WorkFacts,
  confirmed: ReadonlyArray<CriterionResult>,
  measures: ReadonlyArray<CriterionResult>,
): Deciding<{ readonly evidence: Evidence; readonly notes: ReadonlyArray<string> }> {
  const { criteria, baseline, survey } = facts
  const weak = criteria.judge.length > 0 ? "judged" : "none"
  if (survey.files.length === 0) return { evidence: weak, notes: ["No file was changed."] }
  if (measures.some(({ before }) => before === "fail")) return { evidence: "checked", notes: [] }
  const mayLackDependencies = (index: number) =>
    criteria.installed && survey.installs.length > 0 && !baseline.runs[index]?.report?.failed
  const mended = confirmed.some(({ before }) => before === "fail") ? yield* passesOnceInstalled(facts) : []
  const before = confirmed.map(({ before }, index) =>
    before === "fail" && (mayLackDependencies(index) || mended[index]) ? null : before,
  )
  if (canBeChecked(baseline, before, survey.files)) return { evidence: "checked", notes: [] }

  const failure = yield* newTestsOnBase(facts, before)
  if (failure) return { evidence: "tested", notes: doubts[failure] }
  const all = [...before, ...measures.map(({ before }) => before)]
  const preserved = weak === "none" && all.length > 0 && all.every((outcome) => outcome === "pass")
  return {
    evidence: preserved ? "preserved" : weak,
    notes: before.includes(null) ? [mended.includes(true) ? uninstalled : unequipped] : [],
  }
}

/** Where the work gets an install, so does the base, from its own manifests. */
function* passesOnceInstalled(facts: WorkFacts): Deciding<ReadonlyArray<boolean>> {
  const { criteria, survey, baseline, base: tree } = facts
  if (survey.installs.length === 0 || criteria.installed === survey.delivered) return []
  const terms = { installed: survey.delivered }
  const { runs } = yield* trialOf(facts, { stage: "confirm", tree, commands: commandsOf(criteria), terms })
  return runs.map((run) => grade(run, baseline.excusable).pass)
}

/** How the work's tests fail on the base's source, if they do so three times running. */
function* newTestsOnBase(
  facts: WorkFacts,
  before: ReadonlyArray<Outcome | null>,
): Deciding<keyof typeof doubts | undefined> {
  const commands = commandsOf(facts.criteria).filter(({ kind }) => kind === "check")
  const [tree, work] = [treesFor(facts, ...commands).testsOnBase, facts.survey.delivered]
  const { runs: baseRuns, excusable } = facts.baseline
  if (tree === work || tree === facts.base) return undefined

  const delivered = (yield* workTrial(facts, work)).runs
  const installed = facts.survey.installs.length > 0 && { terms: { installed: facts.criteria.installed ?? work } }
  // A file that fails to load is no test, unless tests come of it once it loads.
  const gained = (index: number) => {
    const [was, is] = [baseRuns[index]?.report, delivered[index]?.report]
    return !is || ran(is) > ran(was) || less(namesIn(is), namesIn(was)).length > 0
  }
  const spec: TrialSpec = { stage: "new-tests", tree, commands, mayFail: "any", ...installed }
  const first = yield* trialOf(facts, spec)
  if (first.unprepared)
    return first.unprepared.kind === "setup" && commands.some((_, index) => gained(index)) ? "load" : undefined

  const red = first.runs.flatMap((run, index) => {
    const { pass, empty, excused } = grade(run, excusable)
    if (pass || empty || before[index] === null) return []
    // Where the base's own tests come and go, only one that the base lacks can show anything.
    const ignored =
      before[index] === "flaky" ? namesIn(baseRuns[index]?.report).concat(baseRuns[index]?.report?.broken ?? []) : []
    if (before[index] === "flaky" && (!isNamed(baseRuns[index]) || failuresIn(run, ignored).length === 0)) return []
    const forgiven = new Set([...excused, ...ignored])
    const asserted =
      (run.report?.failed ?? 0) > (run.report?.failedNames.filter((test) => forgiven.has(test)).length ?? 0)
    const failure = asserted ? "assertion" : delivered[index]?.report ? "load" : "unread"
    return asserted || gained(index) ? [{ run, index, failure, ignored } as const] : []
  })
  const assertionsFirst = red.toSorted((a, b) => Number(b.failure === "assertion") - Number(a.failure === "assertion"))
  for (const { run, index, ignored, failure } of assertionsFirst)
    if (yield* staysRed(facts, { spec, index, run, forgiven: [...excusable, ...ignored] }, work)) return failure
  return undefined
}

/** Asks for the trials that the evidence will need, if the work passes. They are independent of those that look for doubt. */
export function* evidenceAhead(facts: WorkFacts): Deciding<void> {
  const { baseline, survey } = facts
  const { runs } = yield* workTrial(facts, survey.delivered)
  if (runs.length > 0 && runs.every((run) => grade(run, baseline.excusable).pass))
    yield* weighEvidence(facts, yield* confirmBase(facts, baseline, survey.delivered), [])
}
