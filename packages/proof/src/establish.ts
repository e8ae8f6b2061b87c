import { Effect, Fiber } from "effect"
import type { CriterionResult } from "#core"
import type { Challenge } from "#schemas"
import { clip } from "#wording"
import { type System, type SystemError, type TaskGen, type Tree, Workspace } from "#workspace"
import { checkWork } from "./grading/checked-work.js"
import { evidenceAhead } from "./grading/evidence.js"
import {
  type Baseline,
  type ChallengeSpec,
  type CheckRun,
  type Deciding,
  type Facts,
  Survey,
  type TrialSpec,
  type WorkFacts,
  workTrial,
} from "./grading/facts.js"
import { type Proof, verdictOn } from "./grading/verdict.js"
import { Lanes } from "./lanes.js"
import { Recorder, record, recorded } from "./recorder.js"
import { surveyOf } from "./survey.js"
import { Trials } from "./trials.js"
export type Proving = Workspace | Recorder | Trials

/** The models that the proof may ask, if its answer turns on them. */
export interface Reviewers<E, R> {
  readonly judges: Effect.Effect<ReadonlyArray<CriterionResult>, E, R>
  /** `about` lets it put questions of its own about the same work. */
  challenger(spec: ChallengeSpec, about: About): Effect.Effect<Challenge, E, R>
}

/** The one way into the proof. It runs each trial that a question needs, until the facts answer it. */
export const establish = Effect.fnUntraced(function* <A, E = never, R = never>(
  question: (facts: Facts) => Deciding<A>,
  review: (need: ChallengeSpec | "opinions") => Effect.Effect<Pick<Facts, "opinions" | "challenge">, E, R> = () =>
    Effect.die(new TypeError("This question was given no reviewers.")),
): Effect.fn.Return<A, E | SystemError, R | System | Proving> {
  const [{ origin, vault }, { criteria, results, run }] = [yield* Workspace, yield* Trials]
  let facts: Facts = { criteria, base: yield* vault.treeOf(origin.base), trials: results }
  while (true) {
    const { done, value } = question(facts).next()
    if (done) return value
    if (isTrials(value)) yield* Effect.forEach(value, run, { concurrency: yield* (yield* Lanes).width })
    else facts = { ...facts, ...(yield* review(value)) }
  }
})

const isTrials = (need: unknown): need is ReadonlyArray<TrialSpec> => Array.isArray(need)

/** Runs the trials of a question before it is asked, where that saves time. If one cannot run, the asking will say why. */
export const inAdvance = Effect.fnUntraced(function* (
  { runs }: Baseline,
  question: (facts: Facts) => Deciding<unknown>,
): Effect.fn.Return<void, never, System | Proving> {
  if (runs.some(({ isSlow }) => isSlow) && (yield* (yield* Lanes).width) > 1) yield* Effect.ignore(establish(question))
})

/** Surveys a tree, and gives what turns a question about work into one that `establish` takes. */
export const aboutWork = Effect.fnUntraced(function* (
  tree: Tree,
  baseline: Baseline,
  history: History = { repetition: 0 },
): TaskGen<About, Proving> {
  const [{ origin }, { criteria }] = [yield* Workspace, yield* Trials]
  const survey = yield* recorded("proof.survey", [origin.base, tree], Survey, surveyOf(criteria, baseline, tree))
  return (question) => (facts) => question({ ...facts, baseline, survey, ...history })
})

/** What the mission's earlier verdicts leave to this one. */
type History = Pick<WorkFacts, "repetition" | "earlier">

export type About = <A>(question: (facts: WorkFacts) => Deciding<A>) => (facts: Facts) => Deciding<A>

export const announce = Effect.fnUntraced(function* (
  phase: "before" | "after",
  results: ReadonlyArray<CriterionResult>,
  runs: ReadonlyArray<CheckRun> = [],
): Effect.fn.Return<void, never, Recorder> {
  for (const [index, { name, kind, detail, [phase]: outcome }] of results.entries()) {
    const printed = kind === "check" && outcome === "pass" && runs[index]?.output
    const more = printed && { output: clip(printed, 2000) }
    if (outcome) yield* (yield* Recorder).record("criterion.result", { name, kind, phase, outcome, detail, ...more })
  }
})

/** The verdict on a tree. What the commands found is recorded as soon as it is known, since the rest can take as long again. */
export const proveTree = Effect.fnUntraced(function* <E, R>(
  tree: Tree,
  baseline: Baseline,
  history: History,
  { judges, challenger }: Reviewers<E, R>,
): Effect.fn.Return<Proof, E | SystemError, R | System | Proving> {
  const { origin, vault } = yield* Workspace
  yield* record("proof.tree", { tree })
  const about = yield* aboutWork(tree, baseline, history)
  const ahead = yield* Effect.forkChild(inAdvance(baseline, about(evidenceAhead)))
  const { checks, rules, findings, doubt } = yield* Effect.onError(establish(about(checkWork)), () =>
    Fiber.interrupt(ahead),
  )
  const mayBeProven = !doubt && [...checks, ...rules].every(({ after }) => after === "pass")
  yield* mayBeProven ? Fiber.join(ahead) : Fiber.interrupt(ahead)
  const files = findings.yardstick?.files.slice(0, 200) ?? []
  const diff = files.length === 0 ? "" : clip(yield* vault.diff(origin.base, tree, files), 20_000)
  yield* record("proof.findings", { ...findings, yardstick: findings.yardstick && { ...findings.yardstick, diff } })
  const { runs } = yield* establish(about((facts) => workTrial(facts, tree)))
  yield* announce("after", [...checks, ...rules], runs)
  const proof = yield* establish(about(verdictOn), (need) =>
    need === "opinions"
      ? Effect.map(judges, (opinions): Pick<Facts, "opinions" | "challenge"> => ({ opinions }))
      : Effect.map(challenger(need, about), (challenge) => ({ challenge })),
  )
  if (proof.challenge) yield* record("proof.challenge", proof.challenge)
  yield* announce(
    "after",
    proof.verdict.criteria.filter(({ kind }) => kind === "measure" || kind === "challenge"),
  )
  return proof
})
