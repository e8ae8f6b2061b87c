import { Effect, Record } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import { Missions, refuse } from "#harness"
import { dispatchOptions, type MissionRequest, type RetryRequest, retryOptions } from "#schemas"
import { orUnconfined } from "../ask.js"
import { describeForecast } from "../describe-mission.js"
import { printMission, runInForeground } from "../foreground.js"
import { flagFor } from "../option-flags.js"
import { showProgress } from "../progress.js"
import { argument, id, print, type Subcommand, subcommand, toggle, valued } from "../root.js"

const modes = {
  file: valued(Flag.String("file"), "FILE", "A mission in .md, .yaml or .json"),
  dryRun: toggle("dry-run", "Run setup and the checks on the base, with no model and no mission"),
  detached: toggle("detach", "Hand the mission to the daemon or the pool, and return at once"),
}

const launch = Effect.fnUntraced(function* (
  request: RetryRequest,
  { dryRun, detached, follows }: { readonly dryRun: boolean; readonly detached: boolean; readonly follows?: string },
) {
  const missions = yield* Missions
  if (dryRun && detached) return yield* refuse("usage", "A dry run makes no mission, so it cannot be detached.")
  if (detached) {
    const { detach } = yield* Effect.promise(() => import("../detach.js"))
    return yield* printMission(yield* orUnconfined(request, (asked) => detach(asked, follows)), 0)
  }
  if (!dryRun)
    return yield* runInForeground(yield* orUnconfined(request, (asked) => missions.create(asked, { follows })))
  const look = (request: MissionRequest) =>
    Effect.scoped(Effect.flatMap(showProgress(), (onEvent) => missions.dryRun(request, { onEvent, follows })))
  const forecast = yield* orUnconfined(request, look)
  yield* print(forecast, (paint) => describeForecast(forecast, paint), forecast.best.status === "failed" ? 1 : 0)
})

const { feedback, ...retryFlags } = retryOptions

export const retry: Subcommand = subcommand(
  "retry",
  "Go on from a mission's work, on your repository as it is now, with any flags on top",
  {
    id,
    feedback: Argument.withDefault(argument("feedback", feedback.description), undefined),
    ...modes,
    options: Record.map(retryFlags, flagFor),
  },
  function* ({ id: follows, feedback, file, options, ...mode }) {
    yield* launch({ ...options, feedback, file } as RetryRequest, { ...mode, follows })
  },
).pipe(
  Command.withExamples([
    { command: "theseus retry ID", description: "Bring the work up to date, and prove it again" },
    {
      command: 'theseus retry ID "Keep the old name too" --copy .env',
      description: "With feedback, and one more flag",
    },
  ]),
)

const { goal, missions: _, ...flagged } = dispatchOptions

export const dispatch: Subcommand = subcommand(
  "dispatch",
  "Run a mission on a repository, and deliver the work on a branch",
  {
    goal: Argument.withDefault(argument("goal", goal.description), undefined),
    ...modes,
    options: Record.map(flagged, flagFor),
  },
  function* ({ goal, file, options, ...mode }) {
    yield* launch({ ...options, goal, file } as MissionRequest, mode)
  },
).pipe(
  Command.withExamples([
    { command: 'theseus dispatch "Fix the date parser" --check "npm test"', description: "Make a failing check pass" },
    { command: "theseus dispatch --file mission.md --dry-run", description: "See what the criteria can prove" },
  ]),
)
