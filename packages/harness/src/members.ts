// Where a campaign's missions stand is read from their own logs, so it is the same in every process.

import { Context, Effect, type Schema } from "effect"
import {
  addUsage,
  type Budget,
  Capsule,
  type CapsuleEvent,
  type Dispatch,
  DispatchStopped,
  dataIn,
  exhausted,
  type Halt,
  nothingUsed,
  readMission,
  readMissions,
  type Usage,
} from "#core"
import { type CampaignEvents, campaignEvents, isOver, type MemberView, type MissionView } from "#schemas"
import { clip, isCleared, listed } from "#wording"
import type { Task, TaskGen } from "./errors.js"
import { asStored, type StoredMission, viewOf } from "./mission-view.js"
import type { Campaign, Member, MissionId } from "./spec.js"

export interface MemberStanding {
  readonly member: Member
  /** The last that the campaign started under this name, or whatever has been retried from that. */
  readonly mission: StoredMission | undefined
  /** One that is on record as started, and has not been made yet. */
  readonly unmade: CampaignEvents["campaign.start"] | undefined
  readonly landed: boolean
  /** Why this very ending of the mission did not land. */
  readonly refusal: string | undefined
}

export interface CampaignStanding {
  readonly members: ReadonlyArray<MemberStanding>
  /** By all its missions, their retries included. */
  readonly usage: Usage
}

const schemas: { readonly [T in keyof CampaignEvents]: Schema.Codec<CampaignEvents[T], unknown> } = campaignEvents

/** What a campaign's events of one type say. */
export const campaignData = <T extends keyof CampaignEvents>(
  events: ReadonlyArray<CapsuleEvent>,
  type: T,
): Array<CampaignEvents[T]> => dataIn(events, type, schemas[type])

/** The retry that has taken a mission's place, if one has. */
export const successorOf = ({ successor }: StoredMission): Task<StoredMission | undefined, Capsule> =>
  successor === null ? Effect.undefined : Effect.map(readMission(successor), asStored)

const lastByName = <A extends { readonly name: string }>(all: ReadonlyArray<A>) =>
  new Map(all.map((one) => [one.name, one]))

/** `events` need hold only the campaign's own kinds. The missions in `known` are not read again. */
export const standingIn = Effect.fnUntraced(function* (
  { members }: Campaign,
  events: ReadonlyArray<CapsuleEvent>,
  known: ReadonlyArray<StoredMission> = [],
): TaskGen<CampaignStanding, Capsule> {
  const starts = campaignData(events, "campaign.start")
  const refusals = events.flatMap((event) =>
    campaignData([event], "campaign.refuse").map((data) => ({ ...data, at: event.at })),
  )
  const refused = new Set(refusals.map(({ id }) => id))
  const landings = campaignData(events, "campaign.land")
  const all = new Map<string, StoredMission>(known.map((mission) => [mission.id, mission]))
  const unread = new Set([...starts, ...landings].map(({ id }) => id).filter((id) => !all.has(id)))
  for (const mission of (yield* readMissions([...unread])).flatMap((result) => asStored(result) ?? []))
    all.set(mission.id, mission)
  const lastStarts = lastByName(starts.filter(({ id }) => all.has(id) || !refused.has(id)))
  const lastLandings = lastByName(landings)

  const standings: Array<MemberStanding> = []
  for (const member of members) {
    const [start, landing] = [lastStarts.get(member.name), lastLandings.get(member.name)]
    let mission = all.get((landing ?? start)?.id ?? "")
    for (let next = !landing && mission && (yield* successorOf(mission)); next; next = yield* successorOf(next)) {
      mission = next
      all.set(next.id, next)
    }
    const refusal = refusals.findLast(({ id, at }) => id === mission?.id && at >= (mission.endedAt ?? "~"))
    standings.push({
      member,
      mission,
      unmade: mission ? undefined : start,
      landed: landing !== undefined,
      refusal: refusal?.why,
    })
  }
  const spent = [...all.values()].map(({ usage }) => usage).filter(({ steps }) => steps > 0)
  return { members: standings, usage: spent.reduce(addUsage, nothingUsed) }
})

/** Whether it can land only once a person has done something. */
const isStuck = ({ mission, landed, refusal }: MemberStanding): boolean =>
  !landed && mission !== undefined && isOver(mission) && (!isCleared(mission) || refusal !== undefined)

export const viewsOf = (members: ReadonlyArray<MemberStanding>): ReadonlyArray<MemberView> => {
  const byName = new Map(members.map((standing) => [standing.member.name, standing]))
  const blockers = new Map<string, ReadonlyArray<string>>()
  const blockersOf = ({ member: { name, after } }: MemberStanding): ReadonlyArray<string> => {
    const before = after.flatMap((other) => byName.get(other) ?? []).filter(({ landed }) => !landed)
    const found = blockers.get(name) ?? [
      ...new Set(before.flatMap((one) => (isStuck(one) ? [one.member.name] : blockersOf(one)))),
    ]
    blockers.set(name, found)
    return found
  }
  return members.map((standing): MemberView => {
    const { member, mission, landed, refusal } = standing
    const { name } = member
    if (!mission) {
      const held = blockersOf(standing)
      return {
        name,
        id: null,
        status: held.length > 0 ? "blocked" : "pending",
        landed,
        detail: held.length > 0 ? `Held up by ${listed(held)}.` : "",
      }
    }
    const detail = landed
      ? ""
      : refusal === undefined
        ? mission.status === "unverified" && isCleared(mission)
          ? "It is accepted, and lands when the campaign goes on."
          : (mission.reason?.message ?? "")
        : `It could not land. ${refusal}`
    return { name, id: mission.id, status: mission.status, landed, detail: clip(detail, 1000) }
  })
}

/** A mission as every front end prints it. */
export const showMission = Effect.fnUntraced(function* (mission: StoredMission): TaskGen<MissionView, Capsule> {
  const { campaign } = mission.spec
  if (!campaign) return viewOf(mission)
  const { members, usage } = yield* standingIn(campaign, yield* (yield* Capsule).read(mission.id))
  return { ...viewOf(mission), missions: viewsOf(members), usage }
})

/** Stops whoever would ask a model, if it is a mission of a campaign that has spent its budget. */
export const SharedBudget: Context.Reference<Effect.Effect<void, Halt>> = Context.Reference("theseus/SharedBudget", {
  defaultValue: (): Effect.Effect<void, Halt> => Effect.void,
})

/** Why a campaign's missions may ask no model any more, if they may not. */
export const overspent = (
  budget: Budget,
  events: ReadonlyArray<CapsuleEvent>,
  total: Usage,
): DispatchStopped | undefined => {
  const before = campaignData(events, "campaign.spent").at(-1) ?? nothingUsed
  const since = (key: "steps" | "inputTokens" | "outputTokens") => total[key] - before[key]
  const costUsd = total.costUsd === null ? null : total.costUsd - (before.costUsd ?? 0)
  const used = {
    ...total,
    steps: since("steps"),
    inputTokens: since("inputTokens"),
    outputTokens: since("outputTokens"),
    costUsd,
  }
  const stop = exhausted(budget, used, used.steps)
  return stop && new DispatchStopped({ kind: "budget", message: `The campaign has run out. ${stop.message}` })
}

/** For `SharedBudget`. A mission that is retried after its campaign has ended has only its own. */
export const drawOn = Effect.fnUntraced(function* (id: MissionId): TaskGen<DispatchStopped | undefined, Capsule> {
  const campaign = asStored(yield* readMission(id))
  if (!campaign?.spec.campaign || isOver(campaign)) return undefined
  const events = yield* (yield* Capsule).read(id)
  return overspent(campaign.spec.budget, events, (yield* standingIn(campaign.spec.campaign, events)).usage)
})

export const withSharedBudget = <A, R>(dispatch: Dispatch<A, R>): Dispatch<A, R> => ({
  ...dispatch,
  prepare: (request) => Effect.andThen(Effect.flatten(SharedBudget), dispatch.prepare(request)),
})
