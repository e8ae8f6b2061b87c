import { Clock, Context, Effect, FiberMap, Result, Schedule, type Scope, Struct } from "effect"
import {
  type Capsule,
  type CapsuleEvent,
  type Command,
  DispatchParked,
  type Engine,
  type EventType,
  type Halt,
  Journal,
  LLMProvider,
  newMissionId,
  type RuntimeBus,
} from "#core"
import type { Trial } from "#proof"
import { type CampaignEvents, campaignEvents, isOver, readyAt } from "#schemas"
import { isCleared } from "#wording"
import { branchVault, Commit, checkOutIgnoreFiles, type Tree, type Vault, WorkingCopy, Workspace } from "#workspace"
import { findMission } from "../archive.js"
import type { Failure, Task } from "../errors.js"
import { branchOf } from "../folders.js"
import { type CampaignStanding, campaignData, type MemberStanding, overspent, standingIn } from "../members.js"
import type { StoredMission } from "../mission-view.js"
import { inCapsule, sinceOpened } from "../recording.js"
import { follow } from "../review/follow.js"
import { type Campaign, CurrentSpec, type InMission, type Member, MissionId, ownTerms, type Spec } from "../spec.js"
import { usersInstall } from "../start.js"
import { inherited, land, rulesAfter } from "./land.js"

/** What a campaign does to its missions. Who runs them is not its business: this process, the daemon or the pool. */
export interface Members {
  /** `specify` fills a vault, and says what is in it. */
  make(id: MissionId, specify: (vault: Vault) => Task<Spec, Capsule | Scope.Scope>): Task<unknown, Store | Scope.Scope>
  /** Sees that a mission is run. It may return before that has begun. */
  run(id: MissionId): Task<unknown, Store | Scope.Scope>
  send(id: MissionId, command: Command): Task<unknown, Store | Scope.Scope>
}

export type Store = Capsule | RuntimeBus

type Conducting<A> = Effect.fn.Return<A, Halt | Failure, InMission | Store>

/** How often work that cannot land is sent back, each time that the campaign is opened. */
export const mostReturns = 3

const ownEvents = Journal.use(({ recall }) =>
  Effect.map(Effect.forEach(Struct.keys(campaignEvents), recall), (all) => all.flat()),
)

export interface Progress extends CampaignStanding {
  readonly events: ReadonlyArray<CapsuleEvent>
  readonly tip: Commit
  readonly measure: ReadonlyArray<string>
  /** In the order in which they did. */
  readonly landed: ReadonlyArray<StoredMission>
}

/** What had landed and ended by an `earlier` look is taken from there, so that a long campaign is cheap to watch. */
export const progressOf = Effect.fnUntraced(function* (campaign: Campaign, earlier?: Progress): Conducting<Progress> {
  const events = yield* ownEvents
  const standing = yield* standingIn(campaign, events, earlier?.landed.filter(isOver))
  const landings = campaignData(events, "campaign.land")
  const landed = landings.flatMap(({ id }) => standing.members.find(({ mission }) => mission?.id === id)?.mission ?? [])
  return {
    ...standing,
    events,
    landed,
    measure: landings.at(-1)?.measure ?? [],
    tip: Commit.make(landings.at(-1)?.commit ?? (yield* CurrentSpec).base),
  }
})

/** A mission starts on the tip as it is then. One that is sent back is also held to all that has landed. */
const specOf = Effect.fnUntraced(function* (
  { name, terms }: Member,
  { tip, landed, events }: Progress,
  old: StoredMission | undefined,
  vault: Vault,
): Effect.fn.Return<Spec, Failure, InMission | Capsule | Scope.Scope> {
  const [{ campaign: _, packed, start, installed, ...shared }, own, { missionId }] = [
    yield* CurrentSpec,
    yield* Workspace,
    yield* Journal,
  ]
  yield* branchVault(own.vault, vault, tip)
  yield* checkOutIgnoreFiles(vault, tip)
  const mine = old
    ? { ...Struct.pick(old.spec, ownTerms), ...inherited([...landed.map(({ spec }) => spec), old.spec]) }
    : terms
  const base = tip === shared.base ? {} : { base: branchOf(missionId) }
  const unseen = { holdout: shared.holdout, files: shared.holdoutFiles.flat() }
  const member = { campaign: MissionId.make(missionId), name }
  const rules = old ? rulesAfter(shared.rules, landed) : shared.rules
  const spec = { ...shared, ...mine, asked: { ...mine.asked, ...base }, rules, base: tip, member, unseen }
  const refusal = campaignData(events, "campaign.refuse").findLast(({ id }) => id === old?.id)
  const follows = old && {
    follows: yield* follow(old, spec, vault, `It could not land on the campaign's branch. ${refusal?.why}`),
  }
  return { ...spec, ...follows, ...(packed ? {} : yield* usersInstall(spec, vault, installed ?? shared.base)) }
})

/** Starts, lands and sends back a campaign's missions, until nothing more can be done without a person. */
export const conduct = Effect.fnUntraced(function* (
  campaign: Campaign,
  members: Members,
  engine: Engine,
  publish: (commit: Commit, tree: Tree) => Effect.Effect<unknown, Halt | Failure, InMission>,
): Effect.fn.Return<void, Halt | Failure, InMission | Store | Scope.Scope> {
  const [spec, journal] = [yield* CurrentSpec, yield* Journal]
  const services = yield* Effect.context<InMission>()
  const busy = yield* FiberMap.make<string, unknown, Halt | Failure>()
  const trials = new Map<string, Trial>()
  const record = <T extends keyof CampaignEvents>(type: T, data: CampaignEvents[T]) =>
    journal.record<EventType>(type, data)
  let latest: Progress | undefined
  const look = Effect.gen(function* () {
    latest = yield* progressOf(campaign, latest)
    return latest
  })

  const make = Effect.fnUntraced(
    function* (member: Member, { id, follows }: CampaignEvents["campaign.start"]) {
      const [progress, old] = [yield* look, follows === undefined ? undefined : yield* findMission(follows)]
      yield* members.make(MissionId.make(id), (vault) =>
        Effect.provide(
          specOf(member, progress, old, vault),
          Context.pick(CurrentSpec, Workspace, Journal, WorkingCopy, LLMProvider)(services),
        ),
      )
    },
    Effect.scoped,
    (making, { name }, { id, follows }) =>
      // A retry that cannot be made holds up only its own mission.
      Effect.catchTag(making, "MissionsError", (error) =>
        follows ? record("campaign.refuse", { name, id, why: error.message }) : Effect.fail(error),
      ),
  )

  const tryToLand = Effect.fnUntraced(function* (name: string, mission: StoredMission) {
    const { id } = mission
    const result = yield* inCapsule(land(mission, { ...(yield* look), trials })).pipe(
      Effect.catchTag("MissionsError", ({ message }) => Effect.succeed(Result.fail(message))),
    )
    if (Result.isFailure(result)) return yield* record("campaign.refuse", { name, id, why: result.failure })
    const { tree, ...landing } = result.success
    const { commit } = landing
    if (commit !== spec.base) yield* publish(commit, tree)
    yield* record("campaign.land", { name, id, ...landing })
  }, Effect.scoped)

  /** Does all that can be done now, and says whether there may be more to come. */
  const advance = Effect.gen(function* () {
    const wasBusy = new Set([...busy].map(([key]) => key))
    const { members: all, events, usage } = yield* look
    const now = yield* Clock.currentTimeMillis
    const begin = (key: string, work: Effect.Effect<unknown, Halt | Failure, InMission | Store>) =>
      wasBusy.has(key)
        ? Effect.void
        : Effect.andThen(
            Effect.sync(() => wasBusy.add(key)),
            FiberMap.run(busy, key, work),
          )
    const isActive = ({ mission, unmade }: MemberStanding) =>
      !!unmade || (!!mission && (mission.status === "running" || readyAt(mission) <= now))
    let room = overspent(spec.budget, events, usage) ? 0 : campaign.parallel - all.filter(isActive).length
    const returns = campaignData(yield* sinceOpened("campaign.start"), "campaign.start")

    for (const { member, mission, unmade, landed, refusal } of all) {
      const { name, after } = member
      if (landed) continue
      const mayReturn =
        refusal !== undefined && returns.filter((one) => one.name === name && one.follows).length < mostReturns
      const mayStart =
        !mission && !unmade && after.every((other) => all.some((one) => one.landed && one.member.name === other))
      if (unmade) yield* begin(name, make(member, unmade))
      else if ((mayStart || mayReturn) && room-- > 0) {
        const start = { name, id: newMissionId(), ...(mission && { follows: mission.id }) }
        yield* Effect.andThen(record("campaign.start", start), begin(name, make(member, start)))
      } else if (mission && readyAt(mission) <= now)
        yield* begin(name, Effect.andThen(Effect.scoped(members.run(mission.id)), Effect.sleep(pace)))
      else if (mission && isOver(mission) && isCleared(mission) && refusal === undefined)
        yield* begin("", tryToLand(name, mission))
    }
    return wasBusy.size > 0 || all.some(isActive)
  })

  const loop = Effect.repeat(Effect.andThen(engine.sync(), advance), {
    while: Boolean,
    schedule: Schedule.spaced(pace),
  })
  const pauseAll = Effect.gen(function* () {
    const running = Effect.map(look, ({ members }) =>
      members.flatMap(({ mission }) => (mission && !isOver(mission) && mission.status !== "waiting" ? [mission] : [])),
    )
    for (const { id } of yield* running) yield* Effect.ignore(Effect.scoped(members.send(id, { type: "pause" })))
    yield* Effect.repeat(running, {
      until: (some) => some.every(({ status }) => status !== "running"),
      schedule: Schedule.spaced(pace),
    })
  })
  // Its missions stop between two steps, as it would itself.
  const failed: Effect.Effect<void, Halt | Failure> = FiberMap.join(busy)
  yield* Effect.tapError(Effect.raceFirst(loop, failed), (error) =>
    error instanceof DispatchParked ? pauseAll : Effect.void,
  )
})

const pace = "50 millis"
