import { join } from "node:path"
import { Clock, Effect, Schedule, Schema, type Scope } from "effect"
import { type Answer, Missions, type MissionsError, refuse } from "#harness"
import { type MissionView, readyAt } from "#schemas"
import { readHomeFile, writeHomeFile } from "./home-file.js"
import { hasDaemon } from "./instance.js"
import { expectsWorkers, explained } from "./pool.js"

/** The missions that are the daemon's to run, oldest first, each with how many runs in a row the daemon has died in. */
export type Roster = Map<string, number>

const Stored = Schema.fromJsonString(Schema.Array(Schema.Struct({ id: Schema.String, crashes: Schema.Int })))

const pathIn = (home: string) => join(home, "queue.json")

export const readRoster = Effect.fnUntraced(function* (home: string): Effect.fn.Return<Roster, MissionsError> {
  const text = (yield* readHomeFile(pathIn(home))) ?? "[]"
  const entries = yield* Effect.mapError(Schema.decodeEffect(Stored)(text), () => {
    const message = `${pathIn(home)} is damaged. Delete it, and \`theseus resume\` the missions that have not ended.`
    return refuse("store", message)
  })
  return new Map(entries.map(({ id, crashes }) => [id, crashes]))
})

export const writeRoster = (home: string, roster: Roster): Answer<void> =>
  Effect.suspend(() =>
    writeHomeFile(pathIn(home), JSON.stringify([...roster].map(([id, crashes]) => ({ id, crashes })))),
  )

/** Whether a mission needs nothing but somebody to run it. */
export const isReady = (mission: MissionView): Effect.Effect<boolean> =>
  Effect.map(Clock.currentTimeMillis, (now) => readyAt(mission) <= now)

export const asQueued = (mission: MissionView): MissionView => ({
  ...mission,
  status: "queued",
  reason: null,
  resumesAt: null,
})

/** Whether the pool or a live daemon runs the mission whenever it is ready. Any process can tell. */
export const isTended = Effect.fnUntraced(function* (id: string): Effect.fn.Return<boolean, MissionsError, Missions> {
  const { home, database, show } = yield* Missions
  if ((yield* database) && (yield* show(id)).pooled) return true
  return (yield* hasDaemon(home)) && (yield* readRoster(home)).has(id)
})

const attendantAt = (home: string, id: string) => join(home, "attended", id)

/** Says, for as long as the scope lasts, that this process waits for a mission's time to come. */
export const attendTo = Effect.fnUntraced(function* (
  id: string,
): Effect.fn.Return<void, never, Missions | Scope.Scope> {
  const path = attendantAt((yield* Missions).home, id)
  yield* Effect.acquireRelease(Effect.ignore(Effect.tryPromise(() => Bun.write(path, `${process.pid}`))), () =>
    Effect.ignore(Effect.tryPromise(() => Bun.file(path).delete())),
  )
})

/** Marks a mission that waits for a time with nobody to go on then. A campaign sees to its own. */
export const withAttendance = Effect.fnUntraced(function* (
  mission: MissionView,
): Effect.fn.Return<MissionView, MissionsError, Missions> {
  const { id, resumesAt, pooled, campaign } = mission
  if (resumesAt === null || pooled || campaign || (yield* isTended(id))) return mission
  const file = Bun.file(attendantAt((yield* Missions).home, id))
  const isThere = Effect.tryPromise(async () => process.kill(Number(await file.text()), 0))
  return (yield* Effect.isSuccess(isThere)) ? mission : { ...mission, unattended: true }
})

const isDue = Effect.fnUntraced(function* (mission: MissionView) {
  // A backoff is over within minutes. A quota may last for days, which a person should be told.
  const isBackingOff = mission.resumesAt !== null && mission.reason?.kind !== "quota"
  return (isBackingOff || (yield* isReady(mission))) && (yield* mission.pooled ? expectsWorkers : isTended(mission.id))
})

/** The mission, once nobody is working on it and neither the daemon nor a worker is about to. */
export const awaitMission = (id: string): Effect.Effect<MissionView, MissionsError, Missions> =>
  Missions.use((missions) => missions.wait(id)).pipe(
    Effect.repeat({ while: isDue, schedule: Schedule.spaced("200 millis") }),
    Effect.flatMap(explained),
  )
