import { Effect } from "effect"
import { Missions, type MissionsError } from "#harness"
import type { MissionView } from "#schemas"
import { plain } from "#wording"
import { explained } from "../../daemon/src/pool.js"
import { isTended } from "../../daemon/src/roster.js"
import { attend } from "./attend.js"
import { describeMission, exitCodeOf } from "./describe-mission.js"
import { following } from "./follow.js"
import { showProgress } from "./progress.js"
import { withQueue } from "./queued.js"
import { print, type Root } from "./root.js"
import { say } from "./terminal.js"

export const printMission = (
  mission: MissionView,
  exitCode = exitCodeOf(mission.status),
): Effect.Effect<void, MissionsError, Missions | Root> =>
  Effect.flatMap(Effect.all([Effect.flatMap(withQueue(mission), explained), isTended(mission.id)]), ([shown, tended]) =>
    print(shown, (paint) => describeMission(shown, paint, tended), exitCode),
  )

/** Runs a mission in this process, showing its progress, and prints how it stands at the end. */
export const runInForeground = Effect.fnUntraced(function* (
  mission: MissionView,
): Effect.fn.Return<void, MissionsError, Missions | Root> {
  const missions = yield* Missions
  const { id, model, repo, sandbox } = mission
  yield* say(plain(`${model === "none" ? "No model" : `Model ${model}`}, sandbox ${sandbox}. Mission ${id} in ${repo}`))

  let latest = mission
  const run = Effect.gen(function* () {
    const seen = (yield* missions.log(id)).length
    latest = yield* following(
      id,
      seen,
      yield* showProgress(latest, false, mission.missions ? missions.show(id) : undefined),
      missions.run(id),
    )
    return latest
  })
  const report = Effect.flatMap(Effect.andThen(say(""), missions.show(id)), (view) => printMission(view))
  yield* Effect.scoped(run).pipe(
    Effect.repeat({ while: attend }),
    Effect.onInterrupt(() => Effect.ignore(report)),
    Effect.andThen(report),
  )
})
