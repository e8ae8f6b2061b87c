import { Effect } from "effect"
import { ApiError, apiClient, type DispatchBody } from "#api"
import { Missions, type MissionsError, refuse } from "#harness"
import type { MissionView, RetryRequest } from "#schemas"
import { connect } from "../../daemon/src/lifecycle.js"
import { explained } from "../../daemon/src/pool.js"

/** Hands a mission to the pool, or with none to the daemon, which is started if need be. */
export const detach = Effect.fnUntraced(function* (
  request: RetryRequest,
  follows?: string,
): Effect.fn.Return<MissionView, MissionsError, Missions> {
  const missions = yield* Missions
  if (yield* missions.database) return yield* explained(yield* missions.create(request, { pool: true, follows }))
  const payload = (yield* missions.resolve(request, { follows })) as DispatchBody
  const client = yield* apiClient(yield* connect(missions.home))
  const { feedback } = request
  const sent =
    follows === undefined
      ? client.missions.dispatch({ payload, headers: {} })
      : client.missions.retry({
          params: { id: follows },
          payload: { ...payload, ...(feedback !== undefined && { feedback }) },
        })
  return yield* Effect.mapError(sent, (error) =>
    error instanceof ApiError
      ? refuse(error.kind, error.message)
      : refuse("daemon", `The daemon did not answer (${error.message}). See \`theseus list\`.`),
  )
})
