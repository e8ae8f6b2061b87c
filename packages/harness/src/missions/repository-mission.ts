import { Effect, Schema } from "effect"
import { dataIn, defineDispatch, type EventType, type Halt, Journal, type Mission, type Verdict } from "#core"
import { type Baseline, commandsOf, measuresOf, notRun, proveTree, unchallenged, unjudged } from "#proof"
import { Challenge, Findings, noFindings } from "#schemas"
import { reclaim, type Tree, Workspace } from "#workspace"
import { decodeBaseline } from "../archive.js"
import { challengeWork } from "../challenge/challenger.js"
import { judgeWork } from "../crew/judge.js"
import { feedbackOn } from "../prompts.js"
import { failedVerdicts, sinceOpened, step } from "../recording.js"
import {
  CheckedTree,
  type Closed,
  CurrentSpec,
  type InMission,
  isUntouched,
  type Opened,
  type RepositoryMission,
  type Spec,
  StoredSpec,
} from "../spec.js"
import { takeBaseline } from "./baseline.js"
export const termsOf = (spec: Spec): Pick<Mission, "goal" | "criteria" | "require" | "budget" | "spec"> => ({
  goal: spec.goal,
  criteria: spec.campaign?.members.map(({ name }) => notRun("mission", name)) ?? [
    ...commandsOf(spec),
    ...measuresOf(spec).map(({ name }) => notRun("measure", name)),
    ...unjudged(spec),
    ...unchallenged(spec),
  ],
  require: spec.require,
  budget: spec.budget,
  spec: Schema.decodeUnknownSync(Schema.Json)(Schema.encodeSync(StoredSpec)(spec)),
})

export const baselineIn = ({ baseline }: Opened): Effect.Effect<Baseline, never, Journal> =>
  Journal.use((journal) => Effect.map(journal.getArtifact(baseline), decodeBaseline))

/** The verdict on a tree, with what a worker may be told of it. */
export const verifyTree: (tree: Tree, opened: Opened, answer: unknown) => Effect.Effect<Verdict, Halt, InMission> =
  Effect.fnUntraced(function* (tree, opened, answer) {
    const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
    const verdicts = yield* sinceOpened("mission.verdict")
    const repetition = yield* failedVerdicts
    const earlier =
      dataIn(yield* (yield* Journal).recall("proof.challenge"), "proof.challenge", Challenge).at(-1) ??
      spec.follows?.challenge
    const proof = yield* proveTree(
      tree,
      yield* baselineIn(opened),
      { repetition, earlier },
      {
        judges: judgeWork(tree, String(answer)),
        challenger: (asked, about) => challengeWork(tree, asked, about),
      },
    )
    // A worker that has been shown these very counter-tests, and has changed nothing, has had its say.
    const last = verdicts.at(-1)
    const trees = (yield* sinceOpened("proof.tree")).filter(({ seq }) => seq < (last?.seq ?? 0))
    const stands =
      last?.data.reason?.kind === "challenged" && dataIn(trees, "proof.tree", CheckedTree).at(-1)?.tree === tree
    const isAccepted = isUntouched(spec, tree) && proof.verdict.reason?.kind === spec.follows?.accepted
    const feedback =
      !stands && !isAccepted && feedbackOn(proof, spec, tree !== (yield* vault.treeOf(spec.base)), String(answer))
    return { ...proof.verdict, ...(feedback && { feedback }) }
  }, step)

/** Core's Mission with the proof for its steps. It proves the given work. `withWorker` is the spread that has work done. */
export const repositoryMission = (spec: Spec): RepositoryMission => ({
  ...termsOf(spec),
  dispatch: defineDispatch(),
  start: () => step(reclaim),
  open: () =>
    Effect.gen(function* () {
      const baseline = yield* takeBaseline()
      return {
        baseline: yield* (yield* Journal).putArtifact(Buffer.from(JSON.stringify(baseline))),
        notes: baseline.notes,
      }
    }).pipe(step),
  brief: ({ goal }) => Effect.succeed(goal),
  verify: (_, opened, answer) =>
    Effect.flatMap(step(Workspace.use(({ vault }) => vault.treeOf(spec.given?.tree ?? spec.base))), (tree) =>
      verifyTree(tree, opened, answer),
    ),
  close: () => Effect.map(lastFindings, (findings): Closed => ({ ...findings, delivery: null })),
})

/** What the proof last recorded, unless the agent has been sent back to work since. */
export const sinceLastMessage = <A>(
  type: EventType,
  schema: Schema.Codec<A, unknown>,
): Effect.Effect<A | undefined, never, Journal> =>
  Journal.use(({ recall }) =>
    Effect.zipWith(recall("message.user"), recall(type), (messages, events) => {
      const told = messages.findLast(({ thread }) => thread === "main")?.seq ?? 0
      return dataIn(
        events.filter(({ seq }) => seq > told),
        type,
        schema,
      ).at(-1)
    }),
  )

export const lastFindings: Effect.Effect<Omit<Closed, "delivery">, never, Journal> = Effect.gen(function* () {
  const found = yield* sinceLastMessage("proof.findings", Findings)
  const challenge = yield* sinceLastMessage("proof.challenge", Challenge)
  const [mend] = dataIn(
    yield* sinceOpened("proof.mend"),
    "proof.mend",
    Schema.Struct({ flags: Schema.Array(Schema.String) }),
  )
  return { ...(found ?? noFindings), ...(challenge && { challenge }), ...(mend && { mend: mend.flags }) }
})
