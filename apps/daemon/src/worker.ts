import { Effect, type Scope } from "effect"
import { joinPool } from "theseus-missions/cluster"
import { type CapsuleEvent, DispatchParked } from "#core"
import { Missions, type MissionsError, refuse } from "#harness"
import { type MissionView, readyAt } from "#schemas"
import type { WorkerOptions } from "../../../packages/cluster/src/worker.js"
import { isReady } from "./roster.js"

/** A mission that kills its worker would otherwise go on to kill every other. */
const mostStarts = 5

const progress = [
  "model.reply",
  "mission.baseline",
  "mission.command",
  "mission.wait",
  "campaign.start",
  "campaign.land",
]

const fruitlessStarts = (log: ReadonlyArray<CapsuleEvent>): number =>
  log.slice(log.findLastIndex(({ type }) => progress.includes(type)) + 1).filter(({ type }) => type === "mission.start")
    .length

/** The pool asks only about missions that had no owner. One that is `running` may only be taking a command. */
const dueAt = (mission: MissionView): number => {
  if (!mission.pooled) return Number.POSITIVE_INFINITY
  return mission.status === "running" ? 0 : readyAt(mission)
}

/** Runs the pool's missions until the scope closes. Each is then left to another worker, once its write has ended. */
export const becomeWorker = Effect.fnUntraced(function* (
  options: Omit<WorkerOptions, "url" | "parallel"> & { readonly parallel?: number | undefined },
): Effect.fn.Return<{ address: string; parallel: number }, MissionsError, Missions | Scope.Scope> {
  const missions = yield* Missions
  const url = yield* missions.database
  if (!url) {
    const message = `A worker needs the pool's PostgreSQL. Set THESEUS_DATABASE_URL, or put it in ${missions.home}/keys.env.`
    return yield* refuse("config", message)
  }
  // This makes the tables, or says why the database cannot be used.
  yield* missions.list({ limit: 1 })
  const parallel = options.parallel ?? (yield* missions.config).parallel ?? 4
  const park = (id: string, kind: string, message: string) => missions.halt(id, new DispatchParked({ kind, message }))

  const run = Effect.fnUntraced(function* (id: string) {
    // It may have been paused, or have come to wait for a person, since it was offered.
    const mission = yield* missions.show(id)
    if (!mission.pooled || !(yield* isReady(mission))) return mission
    if (fruitlessStarts(yield* missions.log(id)) >= mostStarts)
      return yield* park(id, "worker", `${mostStarts} workers in a row stopped before this mission got a step further.`)

    yield* Effect.logInfo(`${id} taken up`)
    return yield* Effect.catchIf(
      missions.run(id),
      ({ kind }) => kind === "model" || kind === "sandbox",
      ({ kind, message }) => park(id, kind === "model" ? "provider" : kind, `A worker could not run it. ${message}`),
    )
  })

  const address = yield* joinPool(
    { ...options, url, parallel },
    {
      dueAt: (id) => Effect.map(missions.show(id), dueAt),
      isLight: (id) =>
        Effect.match(missions.show(id), { onSuccess: (view) => view.missions !== null, onFailure: () => false }),
      run: (id) =>
        run(id).pipe(
          Effect.flatMap(({ status, reason }) => Effect.logInfo(`${id} ${status}${reason ? ` (${reason.kind})` : ""}`)),
          Effect.onInterrupt(() => Effect.logInfo(`${id} left to another worker`)),
          Effect.catch(({ message }) => Effect.logWarning(`${id} stopped: ${message}`)),
          Effect.catchDefect((defect) => Effect.logError(`${id} stopped: ${defect}`)),
        ),
    },
  ).pipe(Effect.mapError(({ message }) => refuse("pool", message)))
  return { address, parallel }
})
