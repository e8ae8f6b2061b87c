import { Effect } from "effect"
import { Argument, Flag } from "effect/cli"
import type { Decision, Command as MissionCommand } from "#core"
import { Missions } from "#harness"
import { isOver, type MissionView } from "#schemas"
import { awaitMission, isTended } from "../../../daemon/src/roster.js"
import { describeNext, indented } from "../describe-mission.js"
import { following } from "../follow.js"
import { printMission, runInForeground } from "../foreground.js"
import { showProgress } from "../progress.js"
import { withQueue } from "../queued.js"
import { argument, id, print, type Subcommand, subcommand, valued } from "../root.js"
import { say } from "../terminal.js"

const send = (id: string, command: MissionCommand) => Missions.use((missions) => missions.send(id, command))

const acknowledge = (what: string) => (mission: MissionView) =>
  Effect.flatMap(Effect.all([withQueue(mission), isTended(mission.id)]), ([shown, tended]) =>
    print(shown, (paint) => `${what}\n\n${describeNext(shown, paint, tended)}`),
  )

/** The pool's missions go on in the pool, and are only watched from here. */
const goOn = Effect.fnUntraced(function* (mission: MissionView) {
  const { id, pooled, status } = mission
  if (!pooled) return yield* runInForeground(mission)
  const seen = (yield* (yield* Missions).log(id)).length
  if (status === "waiting") yield* send(id, { type: "resume" })
  const watched = Effect.flatMap(
    showProgress(mission, false, mission.missions ? (yield* Missions).show(id) : undefined),
    (onEvent) => following(id, seen, onEvent, awaitMission(id)),
  )
  yield* printMission(yield* Effect.scoped(watched))
})

export const resume: Subcommand = subcommand(
  "resume",
  "Go on with an interrupted or waiting mission",
  { id },
  function* ({ id }) {
    const mission = yield* (yield* Missions).show(id)
    yield* isOver(mission) ? printMission(mission) : goOn(mission)
  },
)

export const reopen: Subcommand = subcommand(
  "continue",
  "Reopen an ended mission with feedback, fresh budget and fresh attempts",
  {
    id,
    text: Argument.withDefault(argument("feedback", "What the agent should do now. A campaign takes none"), undefined),
  },
  function* ({ id, text }) {
    yield* Effect.flatMap(send(id, { type: "continue", ...(text !== undefined && { text }) }), goOn)
  },
)

export const steer: Subcommand = subcommand(
  "steer",
  "Tell the agent something while it works",
  { id, text: argument("text", "What to tell the agent") },
  function* ({ id, text }) {
    yield* Effect.flatMap(
      send(id, { type: "steer", text }),
      acknowledge("The agent will read that before its next step."),
    )
  },
)

export const pause: Subcommand = subcommand(
  "pause",
  "Stop a mission after its present step, until it is resumed",
  { id },
  function* ({ id }) {
    yield* Effect.flatMap(send(id, { type: "pause" }), (mission) =>
      acknowledge(
        mission.status === "running"
          ? "It will pause before the agent's next step, unless it ends first."
          : "It is not running.",
      )(mission),
    )
  },
)

export const cancel: Subcommand = subcommand(
  "cancel",
  "Stop a mission at once, and commit the work so far",
  { id },
  function* ({ id }) {
    const mission = yield* send(id, { type: "cancel" })
    if (isOver(mission)) return yield* printMission(mission, 0)
    yield* say("The cancel is recorded, but the process that runs the mission has not acted on it. Is it suspended?")
    yield* printMission(mission)
  },
)

const subject = valued(Flag.String("subject"), "NAME", "Refuse if the mission has moved on from this call or question")

/** Says back what was decided, since with no subject that is whatever the mission waits for now. */
const decide = Effect.fnUntraced(function* (id: string, named: string | undefined, decision: Decision, what: string) {
  const { reason, subject: current } = yield* (yield* Missions).show(id)
  const mission = yield* send(id, { ...decision, subject: named ?? current ?? "" })
  yield* acknowledge(`${what}\n${indented(reason?.message ?? "")}`)(mission)
})

export const approve: Subcommand = subcommand(
  "approve",
  "Allow the one call that a mission is waiting to make",
  { id, subject },
  function* ({ id, subject }) {
    yield* decide(id, subject, { type: "approve" }, "Approved:")
  },
)

export const deny: Subcommand = subcommand(
  "deny",
  "Refuse the call that a mission is waiting to make",
  { id, subject },
  function* ({ id, subject }) {
    yield* decide(id, subject, { type: "deny" }, "Denied:")
  },
)

export const answer: Subcommand = subcommand(
  "answer",
  "Answer the agent's question",
  { id, text: argument("text", "Your answer"), subject },
  function* ({ id, text, subject }) {
    yield* decide(id, subject, { type: "answer", text }, "Answered:")
  },
)
