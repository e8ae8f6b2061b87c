import { Effect, type Schema } from "effect"
import type { Usage } from "./budget.js"
import { Capsule, type CapsuleError } from "./capsule.js"
import type { EventData } from "./events.js"
import { currentState, stateAt } from "./internal/current-state.js"
import { cancelled, type MissionState, paused } from "./internal/mission-state.js"
import type { CriterionResult, Evidence, Reason, Review, Verdict } from "./verdict.js"

/** `interrupted` is a mission that is not over and has lost its owner. */
export type Status = Verdict["status"] | "queued" | "running" | "waiting" | "interrupted"

/** Where a mission stands: a fold over its Capsule. */
export interface MissionResult {
  readonly id: string
  readonly goal: string
  readonly status: Status
  readonly evidence: Evidence
  readonly reason: Reason | null
  /** While it waits for an approval or an answer: the subject that binds a decision to just that. */
  readonly subject: string | null
  /** While it waits for nothing but time, as for a quota or once a decision is in: from when it can go on. */
  readonly resumesAt: string | null
  /** The agent's own last words. They are a claim, and no part of the verdict. */
  readonly summary: string
  readonly criteria: ReadonlyArray<CriterionResult>
  readonly notes: ReadonlyArray<string>
  readonly usage: Usage
  readonly createdAt: string
  /** `null` until `close` has run, which for a mission cancelled with no owner takes one more run. */
  readonly endedAt: string | null
  readonly review: Review | null
  /** The last mission that was made to follow this one. */
  readonly successor: string | null
  readonly runningMillis: number
  readonly spec: Schema.Json
  /** What the `open` and `close` steps returned, or `null` before they have. */
  readonly opened: unknown
  readonly closed: unknown
}

/** Returns nothing for an id that has no events. */
export const readMission = (id: string): Effect.Effect<MissionResult | undefined, CapsuleError, Capsule> =>
  Effect.map(readMissions([id]), ([result]) => result)

/** Those of the ids that are missions, in order. Ended ones cost one query together, however long their logs. */
export const readMissions = Effect.fnUntraced(function* (
  ids: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyArray<MissionResult>, CapsuleError, Capsule> {
  const capsule = yield* Capsule
  const results: Array<MissionResult> = []
  for (const glance of yield* capsule.glance(ids)) {
    const known = yield* stateAt(capsule, glance)
    if (known.close) results.push(resultOf(known, false))
    else if (known.opening) {
      // Read again after looking, so that a mission that closes in between is not taken for an interrupted one.
      const owned = yield* capsule.isOwned(glance.missionId)
      results.push(resultOf(yield* currentState(capsule, glance.missionId), owned))
    }
  }
  return results
})

export const resultOf = (state: MissionState, owned: boolean): MissionResult => ({
  id: state.opening?.missionId ?? "",
  goal: state.opening?.data.goal ?? "",
  ...standing(state, owned),
  summary: state.summary,
  criteria: state.criteria,
  notes: (state.close && state.verdict?.notes) ?? [],
  usage: state.usage,
  createdAt: state.opening?.at ?? "",
  endedAt: state.close?.at ?? null,
  review: state.review ?? null,
  successor: state.successor ?? null,
  runningMillis: state.millis,
  spec: state.opening?.data.spec ?? null,
  opened: state.baseline?.opened ?? null,
  closed: state.close?.closed ?? null,
})

type Standing = Pick<MissionResult, "status" | "evidence" | "reason" | "subject" | "resumesAt">

const open = (status: Status, why?: EventData["mission.wait"] | null): Standing => ({
  status,
  evidence: "none",
  reason: why ? { kind: why.kind, message: why.message } : null,
  subject: why?.subject ?? null,
  resumesAt: why?.until ?? null,
})

const standing = (state: MissionState, owned: boolean): Standing => {
  if (state.close) return { ...open(state.close.status, state.close.reason), evidence: state.close.evidence }
  if (owned && !state.waiting) return open("running")
  if (state.cancelled && !state.verdict) return open("cancelled", cancelled)
  if (state.paused && state.waiting?.subject === undefined) return open("waiting", paused)
  if (state.waiting) return open("waiting", state.waiting)
  return open(state.lastActive === undefined ? "queued" : "interrupted")
}
