import { Effect } from "effect"
import { ApiError, apiClient, type MissionRequest as Payload } from "theseus-missions/api"
import { type MissionRequest, Missions, MissionsError, type MissionView } from "theseus-missions/harness"
import { connect } from "../../daemon/src/lifecycle.js"
import { explained } from "../../daemon/src/pool.js"

/** Hands a mission to the pool, or with none to the daemon, which is started if need be. */
export const detach = Effect.fnUntraced(function* (
  request: MissionRequest,
): Effect.fn.Return<MissionView, MissionsError, Missions> {
  const missions = yield* Missions
  if (yield* missions.database) return yield* explained(yield* missions.create(request, { pool: true }))
  const payload = (yield* missions.resolve(request)) as Payload
  const client = yield* apiClient(yield* connect(missions.home))
  return yield* Effect.mapError(client.missions.dispatch({ payload, headers: {} }), (error) =>
    error instanceof ApiError
      ? new MissionsError({ kind: error.kind, message: error.message })
      : new MissionsError({
          kind: "daemon",
          message: `The daemon did not answer (${error.message}). See \`theseus list\`.`,
        }),
  )
})
