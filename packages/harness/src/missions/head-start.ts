import { Effect, FiberHandle, type Scope } from "effect"
import { confirmBase, inAdvance } from "#proof"
import { currentBaseline, inCapsule } from "../recording.js"
import type { RepositoryMission } from "../spec.js"

const confirming = Effect.flatMap(currentBaseline, (baseline) =>
  baseline ? inCapsule(inAdvance(baseline, (facts) => confirmBase(facts, baseline))) : Effect.void,
)

/** Confirms the base's failures while the agent works. That goes on into the verdict, and stops when the mission does. */
export const withHeadStart = (mission: RepositoryMission): Effect.Effect<RepositoryMission, never, Scope.Scope> =>
  Effect.map(FiberHandle.make(), (handle) => {
    const stop = FiberHandle.clear(handle)
    const { dispatch } = mission
    return {
      ...mission,
      dispatch: {
        ...dispatch,
        run: (engine) =>
          Effect.andThen(
            FiberHandle.run(handle, confirming, { onlyIfMissing: true }),
            Effect.onError(dispatch.run(engine), () => stop),
          ),
      },
      verify: (...args) => Effect.onError(mission.verify(...args), () => stop),
      close: (...args) => Effect.andThen(stop, mission.close(...args)),
    }
  })
