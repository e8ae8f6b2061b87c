// The challenger proposes, and these runs decide what counts.

import { Result } from "effect"
import type { CriterionResult } from "#core"
import type { Challenge, Probe, TriedProbe } from "#schemas"
import { isProse } from "#toolchains"
import { clip, counted } from "#wording"
import type { Tree } from "#workspace"
import { type Deciding, trialOf, type WorkFacts } from "./facts.js"
import { grade, outcomeOf } from "./grade.js"

/** A probe that counts, or why it does not. */
export type Admission = Result.Result<TriedProbe, string>

function* runsOf(facts: WorkFacts, probe: Probe, tree: Tree, times: number): Deciding<ReadonlyArray<Seen>> {
  const commands = [{ name: probe.command, kind: "probe", reveal: [] } as const]
  const stage = tree === facts.survey.delivered ? "probe-work" : "probe-base"
  const seen: Array<Seen> = []
  for (let repetition = 0; repetition < times; repetition++) {
    const { runs, unprepared } = yield* trialOf(facts, { stage, tree, commands, adding: probe.files, repetition })
    const [run] = runs
    if (!run) return [{ pass: false, detail: `${unprepared?.message}\n${unprepared?.output}`, isHollow: true }]
    const { pass, detail, empty } = grade(run, facts.baseline.excusable)
    const isHollow = empty || run.code === null || !!(run.lacks ?? run.cause ?? run.report?.broken.length)
    seen.push({ pass, detail: clip(detail, 4000), isHollow })
  }
  return seen
}

interface Seen {
  readonly pass: boolean
  readonly detail: string
  /** It failed before it came to assert anything. */
  readonly isHollow: boolean
}

/** How it does on the work now. It passes only if it does so twice. */
export function* tryAgain(facts: WorkFacts, probe: TriedProbe): Deciding<TriedProbe> {
  const runs = yield* runsOf(facts, probe, facts.survey.delivered, 2)
  const failure = runs.find(({ pass }) => !pass)
  return { ...probe, work: failure ? "fail" : "pass", detail: (failure ?? runs[0])?.detail ?? "" }
}

export function* admitCounterTest(facts: WorkFacts, probe: Probe): Deciding<Admission> {
  const [first] = yield* runsOf(facts, probe, facts.survey.delivered, 1)
  if (!first || first.pass) return Result.fail(`It passes on the work: ${first?.detail}`)
  if ((yield* runsOf(facts, probe, facts.survey.delivered, 2)).some(({ pass }) => pass))
    return Result.fail("It failed on the work once and then passed. Make it fail every time.")
  const [onBase] = yield* runsOf(facts, probe, facts.base, 1)
  if (first.isHollow && !onBase?.pass)
    return Result.fail(
      `It does not pass on the base, and on the work it fails before it asserts anything. Make the fault show as a failed assertion.\n${first.detail}`,
    )
  return Result.succeed({ ...probe, base: onBase?.pass ? "pass" : "fail", work: "fail", detail: first.detail })
}

/** `runsCode` is whether it does more than look at files with shell utilities, which can find any diff. */
export function* admitWitness(facts: WorkFacts, probe: Probe, runsCode: boolean): Deciding<Admission> {
  if (!runsCode && !facts.survey.files.every(({ path }) => isProse(path)))
    return Result.fail(
      "It only looks at files, which can show any change. Run the changed code, and assert what it does.",
    )
  const tried = yield* tryAgain(facts, { ...probe, base: "fail", work: "fail", detail: "" })
  if (tried.work === "fail") return Result.fail(`It fails on the work: ${tried.detail}`)
  // With the work's tests, or one of them would fail there merely by being absent.
  for (const tree of new Set([facts.survey.trees.testsOnBase, facts.base])) {
    if ((yield* runsOf(facts, probe, tree, tree === facts.base ? 2 : 1)).some(({ pass }) => pass))
      return Result.fail("It passes on the base's source too, so it shows nothing about the change.")
  }
  return Result.succeed(tried)
}

/** The frozen counter-tests come first. While one is red, no model need be paid to find another. */
export function* challengeOf(facts: WorkFacts, wantsWitness: boolean): Deciding<Challenge> {
  const frozen: Array<TriedProbe> = []
  for (const probe of facts.earlier?.counterTests ?? []) frozen.push(yield* tryAgain(facts, probe))
  if (facts.earlier && frozen.some(isRed)) return { ...facts.earlier, counterTests: frozen, witnesses: [] }
  const fresh = facts.challenge ?? (yield { wantsWitness, mended: frozen })
  return { ...fresh, counterTests: [...frozen, ...fresh.counterTests] }
}

export const isRed = ({ work }: TriedProbe): boolean => work === "fail"

/** As a criterion. */
export const resultOfChallenge = (
  criterion: CriterionResult,
  { met, reason, counterTests }: Challenge,
): CriterionResult => {
  const red = counterTests.filter(isRed)
  if (red.length === 0) return { ...criterion, after: met === null ? null : outcomeOf({ pass: met }), detail: reason }
  return { ...criterion, after: "fail", detail: `${counted(red.length, "counter-test")} still red. ${reason}` }
}
