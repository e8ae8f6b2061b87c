import { Effect, Option, Record } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import {
  type MissionOption,
  type MissionRequest,
  Missions,
  MissionsError,
  missionOptions,
} from "theseus-missions/harness"
import { orUnconfined } from "../ask.js"
import { describeForecast } from "../describe-mission.js"
import { printMission, runInForeground } from "../foreground.js"
import { showProgress } from "../progress.js"
import { print, type Subcommand, toggle } from "../root.js"

/** Values are passed on as typed. The harness checks them, as it does those in files. */
const flagFor = ({ form, placeholder, description }: MissionOption, name: string): Flag.Flag<unknown> => {
  if (form === "switch")
    return Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.optional, Flag.map(Option.getOrUndefined))
  // A repeated flag that takes one value arrives as a list, and is refused as one.
  const given = (values: ReadonlyArray<string>) => (values.length > 1 ? values : values[0])
  return Flag.String(name).pipe(
    Flag.withDescription(description),
    Flag.withMetavar(placeholder),
    Flag.atLeast(0),
    Flag.map(given),
  )
}

const { goal, ...flagged } = missionOptions

export const dispatch: Subcommand<"dispatch"> = Command.make(
  "dispatch",
  {
    goal: Argument.String("goal").pipe(Argument.withDescription(goal.description), Argument.optional),
    file: Flag.String("file").pipe(
      Flag.withDescription("A mission in .md, .yaml or .json"),
      Flag.withMetavar("FILE"),
      Flag.optional,
    ),
    dryRun: toggle("dry-run", "Run setup and the checks on the base, with no model and no mission"),
    detached: toggle("detach", "Hand the mission to the daemon or the pool, and return at once"),
    options: Record.map(flagged, flagFor),
  },
  Effect.fnUntraced(function* ({ goal, file, dryRun, detached, options }) {
    const missions = yield* Missions
    const request = {
      ...options,
      goal: Option.getOrUndefined(goal),
      file: Option.getOrUndefined(file),
    } as MissionRequest
    if (dryRun && detached)
      return yield* new MissionsError({
        kind: "usage",
        message: "A dry run makes no mission, so it cannot be detached.",
      })
    if (detached) {
      const { detach } = yield* Effect.promise(() => import("../detach.js"))
      return yield* printMission(yield* orUnconfined(request, detach), 0)
    }
    if (!dryRun) return yield* runInForeground(yield* orUnconfined(request, missions.create))

    const look = (request: MissionRequest) =>
      Effect.scoped(Effect.flatMap(showProgress(), (onEvent) => missions.dryRun(request, { onEvent })))
    const forecast = yield* orUnconfined(request, look)
    yield* print(forecast, (paint) => describeForecast(forecast, paint), forecast.best.status === "failed" ? 1 : 0)
  }),
).pipe(
  Command.withDescription("Run a mission on a repository, and deliver the work on a branch"),
  Command.withExamples([
    { command: 'theseus dispatch "Fix the date parser" --check "npm test"', description: "Make a failing check pass" },
    { command: "theseus dispatch --file mission.md --dry-run", description: "See what the criteria can prove" },
  ]),
)
