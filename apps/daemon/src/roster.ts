import { join } from "node:path"
import { Clock, Effect, Schedule, Schema } from "effect"
import { Missions, MissionsError, type MissionView } from "theseus-missions/harness"
import { readHomeFile, writeHomeFile } from "./home-file.js"
import { hasDaemon } from "./instance.js"
import { expectsWorkers, explained, readyAt } from "./pool.js"

/** The missions that are the daemon's to run, oldest first, each with how many runs in a row the daemon has died in. */
export type Roster = Map<string, number>

const Stored = Schema.fromJsonString(Schema.Array(Schema.Struct({ id: Schema.String, crashes: Schema.Int })))

const pathIn = (home: string) => join(home, "queue.json")

export const readRoster = Effect.fnUntraced(function* (home: string): Effect.fn.Return<Roster, MissionsError> {
  const text = (yield* readHomeFile(pathIn(home))) ?? "[]"
  const entries = yield* Effect.mapError(Schema.decodeEffect(Stored)(text), () => {
    const message = `${pathIn(home)} is damaged. Delete it, and \`theseus resume\` the missions that have not ended.`
    return new MissionsError({ kind: "store", message })
  })
  return new Map(entries.map(({ id, crashes }) => [id, crashes]))
})

export const writeRoster = (home: string, roster: Roster): Effect.Effect<void, MissionsError> =>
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

const isDue = Effect.fnUntraced(function* (mission: MissionView) {
  return (yield* isReady(mission)) && (yield* mission.pooled ? expectsWorkers : isTended(mission.id))
})

/** The mission, once nobody is working on it and neither the daemon nor a worker is about to. */
export const awaitMission = (id: string): Effect.Effect<MissionView, MissionsError, Missions> =>
  Missions.use((missions) => missions.wait(id)).pipe(
    Effect.repeat({ while: isDue, schedule: Schedule.spaced("200 millis") }),
    Effect.flatMap(explained),
  )
