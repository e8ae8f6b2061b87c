import { Effect } from "effect"
import { Command } from "effect/cli"
import { isOver, Missions } from "theseus-missions/harness"
import { printMission, runInForeground } from "../foreground.js"
import { id, type Subcommand } from "../root.js"

export const resume: Subcommand<"resume"> = Command.make(
  "resume",
  { id },
  Effect.fnUntraced(function* ({ id }) {
    const mission = yield* (yield* Missions).show(id)
    yield* isOver(mission) ? printMission(mission) : runInForeground(mission)
  }),
).pipe(Command.withDescription("Go on with an interrupted or waiting mission"))
