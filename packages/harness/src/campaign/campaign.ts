import { Context, Effect, type Scope, Struct } from "effect"
import {
  type Budget,
  Capsule,
  type CriterionResult,
  DispatchParked,
  type Engine,
  evidenceLevels,
  type Halt,
  Journal,
  RuntimeBus,
  type Verdict,
} from "#core"
import { type Baseline, Criteria, notRun } from "#proof"
import { isOver } from "#schemas"
import { listed, titleOf } from "#wording"
import { type Commit, type Tree, Workspace } from "#workspace"
import { place } from "../deliver.js"
import type { Failure } from "../errors.js"
import { branchOf } from "../folders.js"
import { campaignData, overspent, viewsOf } from "../members.js"
import { receive } from "../pool/arrive.js"
import { ship } from "../pool/placement.js"
import { isPooled, shipments } from "../pool/shipments.js"
import { sinceOpened, step } from "../recording.js"
import { type Campaign, type Closed, CurrentSpec, type InMission, type RepositoryMission } from "../spec.js"
import { conduct, type Members, type Progress, progressOf, type Store } from "./conduct.js"
import { inherited, rulesAfter } from "./land.js"

/** A campaign is a Mission whose worker runs other missions. */
export const asCampaign = Effect.fnUntraced(function* (
  mission: RepositoryMission,
  campaign: Campaign,
  members: Members,
): Effect.fn.Return<RepositoryMission, never, Store> {
  const store = Context.pick(Capsule, RuntimeBus)(yield* Effect.context<Store>())
  const stepOf = <A>(work: Effect.Effect<A, Halt | Failure, InMission | Store | Scope.Scope>) =>
    step(Effect.provide(Effect.scoped(work), store))

  const run = Effect.fnUntraced(function* (engine: Engine) {
    const [journal, { members: all, usage }] = [yield* Journal, yield* progressOf(campaign)]
    if ((yield* sinceOpened("campaign.spent")).length === 0) yield* journal.record("campaign.spent", usage)
    // Resuming it resumes those that wait for no decision.
    for (const { mission } of all)
      if (mission?.status === "waiting" && mission.subject === null && mission.reason?.kind !== "quota")
        yield* Effect.ignore(members.send(mission.id, { type: "resume" }))

    yield* conduct(campaign, members, engine, publish)
    const waiting = (yield* progressOf(campaign)).members.flatMap(({ member, mission }) =>
      mission?.status === "waiting" ? [{ ...mission, name: member.name }] : [],
    )
    if (waiting.length === 0) return { text: "" }
    const [until] = waiting.flatMap(({ resumesAt }) => resumesAt ?? []).sort()
    const said = waiting.map(
      ({ name, id, reason }) => `${name} (${id}) waits: ${reason?.kind}. ${titleOf(reason?.message ?? "", 200)}`,
    )
    return yield* new DispatchParked({ kind: "missions", message: said.join("\n"), until })
  })

  const close = Effect.gen(function* () {
    const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
    const { members: all, tip, landed, events, measure } = yield* progressOf(campaign)
    for (const { mission } of all)
      if (mission && !isOver(mission)) yield* Effect.ignore(members.send(mission.id, { type: "cancel" }))
    const each = landed.flatMap(({ closed }) => closed ?? [])
    const findings = {
      yardstick: null,
      testsAdded: each.flatMap(({ testsAdded }) => testsAdded),
      testsRemoved: each.flatMap(({ testsRemoved }) => testsRemoved),
    }
    if (tip === spec.base) return { ...findings, delivery: null } satisfies Closed

    const tree = yield* vault.treeOf(tip)
    const files = (yield* vault.changes(spec.base, tree)).map(({ path }) => path)
    const rules = rulesAfter(spec.rules, landed).filter((rule, index) => rule !== spec.rules[index])
    const criteria = {
      ...Struct.pick(spec, Struct.keys(Criteria.fields)),
      ...inherited(landed.map(({ spec }) => spec)),
      makesDo: landed.some(({ reason }) => reason?.kind === "dependencies"),
      judge: [],
      measure,
      rules,
    }
    const { excusable = [] } = campaignData(events, "campaign.land").at(-1) ?? {}
    yield* (yield* Journal).record("proof.tree", { tree })
    return {
      ...findings,
      delivery: { commit: tip, files, ...(yield* publish(tip, tree)) },
      landed: { criteria, excusable },
    } satisfies Closed
  })

  return {
    ...mission,
    start: () => Effect.andThen(stepOf(receiveTip), mission.start()),
    // Each of its missions takes a baseline of its own.
    open: () =>
      Journal.use(({ putArtifact }) =>
        Effect.map(putArtifact(Buffer.from(JSON.stringify(noBaseline))), (baseline) => ({ baseline, notes: [] })),
      ),
    dispatch: { ...mission.dispatch, run: (engine) => stepOf(run(engine)) },
    verify: () =>
      stepOf(
        Effect.flatMap(CurrentSpec, ({ budget }) =>
          Effect.map(progressOf(campaign), (progress) => verdictOnAll(progress, budget)),
        ),
      ),
    close: () => stepOf(close),
  }
})

const noBaseline: Baseline = { runs: [], excusable: [], rules: [], notes: [] }

/** On the pool there is no repository to put a branch in, so the tip travels in the Capsule. */
const publish = Effect.fnUntraced(function* (commit: Commit, tree: Tree) {
  const [spec, journal] = [yield* CurrentSpec, yield* Journal]
  if (!isPooled(spec)) return yield* place(commit, tree)
  const isShipped = shipments(yield* journal.recall("travel.result"), "travel.result").at(-1)?.commit === commit
  if (!isShipped) yield* ship("travel.result", commit, tree, spec.head)
  return { branch: branchOf(journal.missionId) }
})

const receiveTip = Effect.gen(function* () {
  const journal = yield* Journal
  yield* receive(
    journal,
    (yield* Workspace).vault,
    shipments(yield* journal.recall("travel.result"), "travel.result").slice(-2),
  )
})

/** It is as well proven as the least of its missions. */
const verdictOnAll = ({ members, landed, events, usage }: Progress, budget: Budget): Verdict => {
  const views = viewsOf(members)
  const criteria = views.map(
    ({ name, id, status, landed, detail }): CriterionResult => ({
      ...notRun("mission", name),
      after: landed ? "pass" : id === null ? null : "fail",
      detail: landed
        ? `Landed, as mission ${id}.`
        : `${id === null ? "Not begun." : `Mission ${id} is ${status}.`} ${detail}`.trim(),
    }),
  )
  const accepted = landed.filter(({ status }) => status !== "done")
  const notes = accepted.map(({ spec, reason }) => `You accepted ${spec.member?.name}: ${reason?.message}`)
  const left = views.filter(({ landed }) => !landed)
  if (left.length === 0) {
    const evidence = evidenceLevels.find((level) => landed.some((one) => one.evidence === level)) ?? "none"
    return { status: "done", evidence, reason: null, criteria, notes }
  }
  const isDoubted = left.every(({ status }) => status === "unverified" || status === "blocked")
  const which = listed(
    left.map(({ name, status }) => `${name} (${status === "done" ? "could not land" : status})`),
    20,
  )
  const message =
    `${landed.length} of ${views.length} missions have landed. Not ${which}. ${overspent(budget, events, usage)?.message ?? ""}`.trim()
  return {
    status: isDoubted ? "unverified" : "failed",
    evidence: "none",
    reason: { kind: "missions", message },
    criteria,
    notes,
  }
}
