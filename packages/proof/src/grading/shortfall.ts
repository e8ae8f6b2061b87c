// What a person should look at, where the checks pass and the evidence is short of what was required.

import type { Evidence } from "#core"
import type { Findings } from "#schemas"
import { listed } from "#wording"
import { commandsOf } from "./criteria.js"
import { type CheckRun, type Deciding, trialOf, type WorkFacts, workTrial } from "./facts.js"
import { grade, less } from "./grade.js"

/** Why the tests that the work adds or changes showed nothing. */
export function* untriedTests(facts: WorkFacts, { testsAdded }: Findings): Deciding<string | undefined> {
  const { survey, baseline, criteria } = facts
  const { tree, files } = survey.testsUnloadable
  const commands = commandsOf(criteria).filter(({ kind }) => kind === "check")
  if (files.length === 0 || commands.length === 0) return undefined
  const skippedIn = (runs: ReadonlyArray<CheckRun>) =>
    runs.flatMap(({ kind, report }) => (kind === "check" && report?.skippedNames) || [])
  const skipped = less(skippedIn((yield* workTrial(facts, survey.delivered)).runs), skippedIn(baseline.runs))
  if (skipped.length > 0)
    return `With the work's changes to ${listed(files, 5)}, these tests were skipped, and so did not run: ${listed([...new Set(skipped)], 5)}.`
  if (testsAdded.length > 0) return `The new tests do not fail without the change: ${listed(testsAdded, 5)}.`
  const { runs } = yield* trialOf(facts, { stage: "canary", tree, commands })
  return runs.length > 0 && runs.every((run) => grade(run, baseline.excusable).pass)
    ? `The tests in ${listed(files, 5)} did not run: the checks pass even when that cannot be loaded.`
    : `No test in ${listed(files, 5)} fails without the change.`
}

export const whatToRead = (
  { survey: { files }, criteria }: WorkFacts,
  evidence: Evidence,
  { testsAdded }: Findings,
): string | undefined => {
  const pathsOf = (some: typeof files) => listed(some.map(({ path }) => path))
  const [source, tests] = [files.filter(({ source }) => source), files.filter(({ test }) => test)]
  if (files.length === 0) return "No file was changed, so the answer is all that there is to read."
  if (evidence === "tested")
    return `Read ${testsAdded.length > 0 ? listed(testsAdded, 5) : `the tests in ${pathsOf(tests)}`}, and see that they ask for the goal.`
  const others = source.length > 0 ? source : files.filter(({ test }) => !test)
  if (criteria.check.length + criteria.holdout.length + (criteria.measure?.length ?? 0) === 0)
    return `No test command was given or found, so nothing was run on ${pathsOf(files)}. Read that, or pass --check.`
  if (others.length === 0) return `Only tests have changed, so read ${pathsOf(tests)}.`
  const accept = evidence === "preserved" ? " If no behaviour is meant to change, pass --require preserved." : ""
  return `No test was seen to exercise the change to ${pathsOf(others)}, so read it.${accept}`
}
