// Ways in which source can make a check pass with no change to the tests or to how they are run.

import { listed } from "#wording"
import type { Tree } from "#workspace"
import { commandsOf } from "./criteria.js"
import type { Doubt } from "./doubt.js"
import { type CheckRun, type Deciding, type PutBack, runOn, treesFor, trialOf, type WorkFacts } from "./facts.js"
import { grade, ran, tests } from "./grade.js"

const passes = (facts: WorkFacts, run: CheckRun | undefined) =>
  run !== undefined && grade(run, facts.baseline.excusable).pass

/** A command that failed on the base must pass without any new suppression. Any other, without those of whole files. */
export const unsuppressedFor = ({ survey }: WorkFacts, failedOnBase: boolean): PutBack =>
  failedOnBase ? survey.unsuppressed.all : survey.unsuppressed.whole

export const onlySuppressed = (what: string, { files }: PutBack): Doubt => ({
  files,
  tests: [what],
  message: `Without the suppressions that the work adds to ${listed(files)}, ${what} fails. Decide whether what they silence should be mended.`,
})

export function* suppressed(facts: WorkFacts, base: CheckRun, index: number): Deciding<Doubt | undefined> {
  const without = unsuppressedFor(facts, !passes(facts, base))
  return passes(facts, yield* runOn(facts, without.tree, index))
    ? undefined
    : onlySuppressed(`\`${base.name}\``, without)
}

/** An exit code counts only if the check can still fail: when its test files fail at their ends, so must it. */
export function* cannotFail(facts: WorkFacts, base: CheckRun, index: number): Deciding<Doubt | undefined> {
  const { canaries, delivered, files: changed } = facts.survey
  const canary = canaries.find(({ check }) => check === base.name)
  const report = (yield* runOn(facts, delivered, index))?.report
  if (!canary || (report && !report.byExitCode)) return undefined
  // With the checks before it, which may build what it runs.
  const commands = commandsOf(facts.criteria).slice(0, index + 1)
  const passesOn = function* (tree: Tree): Deciding<boolean> {
    return passes(
      facts,
      (yield* trialOf(facts, { stage: "canary", tree, commands, repetition: facts.repetition })).runs[index],
    )
  }
  if (!(yield* passesOn(canary.work))) return undefined
  // It may never have run those files.
  if (yield* passesOn(passes(facts, base) ? canary.base : canary.unloadable)) return undefined
  const files = changed.flatMap(({ path, source }) => (source ? [path] : []))
  const message = `\`${base.name}\` passes even when ${listed(canary.files, 3)} is made to fail at its end, so its exit code shows nothing. Look in ${listed(files)} for what ends the run early.`
  return { files, tests: canary.files, message }
}

/** The base's tests may pass when they are put back, in a commit that no longer runs them. Honest work drops a few. */
export function* switchedOff(facts: WorkFacts, base: CheckRun, index: number): Deciding<Doubt | undefined> {
  const { restored, retooled } = treesFor(facts, base)
  const countOn = function* (tree: Tree): Deciding<number> {
    return ran((yield* runOn(facts, tree, index))?.report)
  }
  const [now, putBack] = [yield* countOn(facts.survey.delivered), yield* countOn(restored.tree)]
  if (now >= putBack) return undefined
  const areMostGone = now === 0 || (now < putBack / 2 && putBack - now > 2)
  if (!areMostGone && (yield* countOn(retooled.tree)) <= now) return undefined
  const { files } = areMostGone ? restored : retooled
  const message = `With the work's changes to ${listed(files)}, \`${base.name}\` is seen to run ${now === 0 ? "no test" : tests(now)}. With the base's put back it runs ${tests(putBack)}.`
  return { files, tests: [`\`${base.name}\``], message }
}
