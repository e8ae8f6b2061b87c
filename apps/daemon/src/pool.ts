import { Effect, Schedule } from "effect"
import { Missions, type MissionsError, refuse } from "#harness"
import { type MissionView, readyAt } from "#schemas"
import type { WorkerInfo } from "../../../packages/cluster/src/members.js"

/** The workers that are up. A machine with no shared database loads nothing to find that there are none. */
export const workers: Effect.Effect<ReadonlyArray<WorkerInfo>, MissionsError, Missions> = Effect.gen(function* () {
  const url = yield* (yield* Missions).database
  if (!url) return []
  const { listWorkers } = yield* Effect.promise(() => import("theseus-missions/cluster"))
  return yield* Effect.mapError(listWorkers(url), ({ message }) => refuse("store", message))
})

const hasWorkers = Effect.match(workers, { onSuccess: ({ length }) => length > 0, onFailure: () => false })

/** Looks for a while, since workers take a moment to report back when the database has restarted. */
export const expectsWorkers: Effect.Effect<boolean, never, Missions> = Effect.repeat(hasWorkers, {
  until: Boolean,
  schedule: Schedule.spaced("1 second"),
  times: 5,
})

const noWorker = {
  kind: "worker",
  message: "No worker is up. Start one with `theseus worker`, on any machine that has the same THESEUS_DATABASE_URL.",
}

/** A pool's mission that only lacks a worker says so. */
export const explained = Effect.fnUntraced(function* (
  mission: MissionView,
): Effect.fn.Return<MissionView, never, Missions> {
  const lacksWorker = mission.pooled && readyAt(mission) === 0 && !mission.reason && !(yield* hasWorkers)
  return lacksWorker ? { ...mission, reason: noWorker } : mission
})
