import { Predicate } from "effect"
import { type CriterionResult, decide, type Evidence, isAtLeast, type Reason, type Verdict } from "#core"
import type { Challenge, TriedProbe } from "#schemas"
import { listed, titleOf } from "#wording"
import { confirmBase } from "./baseline.js"
import { type CheckedWork, checkWork } from "./checked-work.js"
import { unchallenged, unjudged } from "./criteria.js"
import { type Doubt, together } from "./doubt.js"
import { weighEvidence } from "./evidence.js"
import { type CheckRun, type Deciding, trialOf, type WorkFacts, workTrial } from "./facts.js"
import { measureWork } from "./measures.js"
import { challengeOf, isRed, resultOfChallenge } from "./probes.js"
import { onBaseAgain } from "./repeats.js"
import { untriedTests, whatToRead } from "./shortfall.js"
/** A verdict, and what whoever did the work could do about it. */
export interface Proof {
  readonly verdict: Verdict
  readonly challenge?: Challenge
  readonly remedy?:
    | { readonly kind: "setup" }
    | { readonly kind: "criteria"; readonly failing: ReadonlyArray<CriterionResult> }
    | ({ readonly kind: "yardstick" } & Required<Doubt> & { readonly ofTests: boolean })
    | { readonly kind: "evidence"; readonly untried: string | undefined }
    | { readonly kind: "conflicts"; readonly conflicts: ReadonlyArray<string> }
    | { readonly kind: "challenged"; readonly red: ReadonlyArray<TriedProbe> }
}

/** The verdict on one tree. The challenger comes last, so that whatever it leaves of the budget, the verdict stands. */
export function* verdictOn(facts: WorkFacts): Deciding<Proof> {
  const { proof, raised } = yield* byCriteriaAfresh(facts)
  const [criterion] = unchallenged(facts.criteria)
  if (!criterion) return proof
  const { verdict } = proof
  const ending = (result: CriterionResult, { criteria, ...rest }: Verdict = verdict) => ({
    ...rest,
    criteria: [...criteria, result],
  })
  if (verdict.status === "failed" || verdict.reason?.kind === "dependencies" || facts.survey.files.length === 0)
    return { ...proof, verdict: ending(criterion) }

  const challenge = yield* challengeOf(facts, raised !== undefined)
  const result = resultOfChallenge(criterion, challenge)
  const doubted = (kind: string, message: string): Verdict => ({
    status: "unverified",
    evidence: "none",
    reason: {
      kind,
      message: verdict.reason?.kind === "yardstick" ? `${message} Also: ${verdict.reason.message}` : message,
    },
    criteria: [...verdict.criteria, result],
  })

  const red = challenge.counterTests.filter(isRed)
  if (red.length > 0) {
    const found = red.map(
      ({ command, claim }) => `\`${titleOf(command, 120)}\` fails on the work, and claims: ${claim}`,
    )
    const message = `The checks pass, but the challenger broke the work. ${found.join("\n")}\nDecide whether the goal asks for that.`
    return { verdict: doubted("challenged", message), challenge, remedy: { kind: "challenged", red } }
  }
  if (verdict.reason?.kind === "yardstick") return { ...proof, verdict: ending(result), challenge }
  if (challenge.met === false) {
    const message = `The challenger finds the goal not met, though no test of its shows that: ${challenge.reason}`
    return { verdict: doubted("challenged", message), challenge }
  }
  if (challenge.met === null) return { verdict: doubted("evidence", challenge.reason), challenge }
  const { verdict: final, ...rest } = (challenge.witnesses.length > 0 && raised) || proof
  return { ...rest, verdict: ending(result, final), challenge }
}

/** A base that passed for an earlier mission may fail by now, and that would be the evidence that is lacking. */
function* byCriteriaAfresh(facts: WorkFacts): ReturnType<typeof byCriteria> {
  const [found, { baseline }] = [yield* byCriteria(facts), facts]
  if (found.proof.verdict.reason?.kind !== "evidence" || !baseline.runs.some(({ isKept }) => isKept)) return found
  const { runs, unprepared } = yield* trialOf(facts, { ...onBaseAgain(facts), repetition: 3, alone: true })
  return unprepared ? found : yield* byCriteria({ ...facts, baseline: { ...baseline, runs } })
}

/** Each step that can end it comes before those that cost more. `raised` is what a witness would make of it. */
function* byCriteria(facts: WorkFacts): Deciding<{ readonly proof: Proof; readonly raised?: Proof }> {
  const { criteria, baseline } = facts
  const checked = yield* checkWork(facts)
  const { checks, rules, doubtedRules, unprepared } = checked
  const allPass = (...results: Array<CriterionResult>) => !unprepared && results.every(({ after }) => after === "pass")
  const measured = allPass(...checks) ? yield* measureWork(facts) : { results: baseline.measures ?? [], doubts: [] }
  const measures = measured.results
  // A judge is asked only about work that passes, so it can never outvote a check.
  const mayJudge = allPass(...checks, ...rules, ...measures) && criteria.judge.length > 0
  const judged = mayJudge ? (facts.opinions ?? (yield "opinions")) : unjudged(criteria)
  const others = [...rules, ...measures, ...judged]
  const ended = (status: Verdict["status"], reason: Reason, remedy?: Proof["remedy"], ran = checks) => ({
    proof: {
      verdict: { status, evidence: "none" as const, reason, criteria: [...ran, ...others] },
      ...(remedy && { remedy }),
    },
  })

  const { conflicts = [] } = facts.survey
  if (conflicts.length > 0)
    return ended(
      "failed",
      { kind: "criteria", message: `A conflict is left in ${listed(conflicts)}.` },
      { kind: "conflicts", conflicts },
    )

  if (unprepared) {
    const message = `${unprepared.message}\n${unprepared.output}`.trimEnd()
    if (unprepared.kind === "dependencies") return ended("unverified", { kind: "dependencies", message })
    return ended("failed", { kind: "criteria", message }, { kind: "setup" })
  }

  const { runs } = yield* workTrial(facts, facts.survey.delivered)
  const isDoubted = ({ name, kind }: CriterionResult) => kind === "rule" && doubtedRules.includes(name)
  const failing = [...checks, ...others].filter((result) => result.after === "fail" && !isDoubted(result))
  if (failing.length > 0) {
    const names = failing.map(({ name, kind }) => (kind === "rule" ? `the rule ${name}` : name))
    const blocked = runs.find(({ kind, cause }, index) => kind === "check" && cause && checks[index]?.after === "fail")
    const message = `Still failing: ${listed(names)}${blocked ? `\n${blocked.cause}` : ""}`
    return ended("failed", { kind: "criteria", message }, { kind: "criteria", failing })
  }

  const doubt = together([...(checked.doubt ? [checked.doubt] : []), ...measured.doubts])
  if (doubt) {
    const ofTests =
      doubt.files.length > 0 &&
      doubt.files.every((path) => facts.survey.files.some((file) => file.path === path && file.test && !file.isNew))
    return ended("unverified", { kind: "yardstick", message: doubt.message }, { kind: "yardstick", ...doubt, ofTests })
  }

  const onBase = yield* confirmBase(facts, baseline, facts.survey.delivered)
  const confirmed = checks.map((result, index) => ({ ...result, before: onBase[index]?.before ?? null }))
  const unsettled = whatIsUnsettled(runs, measures, judged)
  if (unsettled) return ended("unverified", { kind: "evidence", message: unsettled }, undefined, confirmed)

  const withEvidence = function* (evidence: Evidence, notes: ReadonlyArray<string>): Deciding<Proof> {
    const decided = decide([...confirmed, ...others], evidence, criteria.require)
    const verdict = { ...decided, notes: [...(decided.notes ?? []), ...notes, ...caveats(facts, confirmed, checked)] }
    if (!verdict.reason) return { verdict }
    const untried = evidence === "tested" ? undefined : yield* untriedTests(facts, checked.findings)
    const message = [untried, whatToRead(facts, evidence, checked.findings), verdict.reason.message]
      .filter(Boolean)
      .join(" ")
    const couldTest = criteria.check.length > 0 && isAtLeast("tested", criteria.require)
    return {
      verdict: { ...verdict, reason: { kind: "evidence", message } },
      ...(couldTest && { remedy: { kind: "evidence", untried } }),
    }
  }
  const { evidence, notes } = yield* weighEvidence(facts, confirmed, measures)
  const proof = yield* withEvidence(evidence, notes)
  return criteria.challenge && !isAtLeast(evidence, "judged")
    ? { proof, raised: yield* withEvidence("judged", notes) }
    : { proof }
}

/** A criterion that has neither passed nor failed. */
const whatIsUnsettled = (
  runs: ReadonlyArray<CheckRun>,
  measures: ReadonlyArray<CriterionResult>,
  judged: ReadonlyArray<CriterionResult>,
): string | undefined => {
  const noisy = measures.find(({ after }) => after === "flaky")
  if (noisy)
    return `Whether \`${noisy.name}\` holds cannot be told: ${noisy.detail} Against noise, make the command do more in each run, or use a quieter machine.`
  const silent = judged.find(({ after }) => after === null)
  if (silent) return `The judge gave no opinion on "${silent.name}": ${silent.detail}`
  const stopped = runs.find(({ unrun }) => unrun?.length)
  if (!stopped) return undefined
  const what =
    stopped.kind === "check"
      ? `\`${stopped.name}\` stops at a known failure, before ${listed(stopped.unrun ?? [])}`
      : "A holdout stops at a known failure"
  return `${what}. Run the rest yourself, or make the check a chain of commands joined by &&, which Theseus can go on with.`
}

const caveats = (
  { survey: { files, suppressions, installs } }: WorkFacts,
  checks: ReadonlyArray<CriterionResult>,
  { findings: { yardstick, testsRemoved }, needsBuild }: CheckedWork,
): ReadonlyArray<string> =>
  [
    ...checks.map(
      ({ name, before }) => before === "flaky" && `\`${name}\` is flaky on the base, so its passing proves nothing.`,
    ),
    ...files.map(
      ({ path, awaitedBy }) =>
        awaitedBy.length > 0 && `The criteria run ${path}, which the work adds. Read it before you rely on them.`,
    ),
    yardstick &&
      `The work changed ${listed(yardstick.files)}. ${needsBuild ? "It needs its own build files. With them every old test still runs, and they alone mend none." : "The old tests also pass with the base's put back."}`,
    ...installs.map(
      ({ files, unpinned }) =>
        unpinned &&
        `Nothing pins the dependencies that ${listed(files)} asks for, so another install may get other versions than were checked.`,
    ),
    testsRemoved.length > 0 && `These tests of the base no longer run: ${listed(testsRemoved)}.`,
    suppressions.length > 0 && `The work adds suppressions, which can silence a check: ${listed(suppressions, 20)}.`,
  ].filter(Predicate.isString)
