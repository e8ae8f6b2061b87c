import { Effect, Option } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import type { Decision, Command as MissionCommand } from "theseus-missions"
import { isOver, Missions, type MissionView } from "theseus-missions/harness"
import { awaitMission, isTended } from "../../../daemon/src/roster.js"
import { describeNext, indented } from "../describe-mission.js"
import { following } from "../follow.js"
import { printMission, runInForeground } from "../foreground.js"
import { showProgress } from "../progress.js"
import { withQueue } from "../queued.js"
import { id, print, type Subcommand } from "../root.js"
import { say } from "../terminal.js"

const text = (name: string, description: string) => Argument.String(name).pipe(Argument.withDescription(description))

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
  const watched = Effect.flatMap(showProgress(mission), (onEvent) => following(id, seen, onEvent, awaitMission(id)))
  yield* printMission(yield* Effect.scoped(watched))
})

export const resume: Subcommand<"resume"> = Command.make(
  "resume",
  { id },
  Effect.fnUntraced(function* ({ id }) {
    const mission = yield* (yield* Missions).show(id)
    yield* isOver(mission) ? printMission(mission) : goOn(mission)
  }),
).pipe(Command.withDescription("Go on with an interrupted or waiting mission"))

export const reopen: Subcommand<"continue"> = Command.make(
  "continue",
  { id, text: text("feedback", "What the agent should do now") },
  ({ id, text }) => Effect.flatMap(send(id, { type: "continue", text }), goOn),
).pipe(Command.withDescription("Reopen an ended mission with feedback, fresh budget and fresh attempts"))

export const steer: Subcommand<"steer"> = Command.make(
  "steer",
  { id, text: text("text", "What to tell the agent") },
  ({ id, text }) =>
    Effect.flatMap(send(id, { type: "steer", text }), acknowledge("The agent will read that before its next step.")),
).pipe(Command.withDescription("Tell the agent something while it works"))

export const pause: Subcommand<"pause"> = Command.make("pause", { id }, ({ id }) =>
  Effect.flatMap(send(id, { type: "pause" }), (mission) =>
    acknowledge(
      mission.status === "running"
        ? "It will pause before the agent's next step, unless it ends first."
        : "It is not running.",
    )(mission),
  ),
).pipe(Command.withDescription("Stop a mission after its present step, until it is resumed"))

export const cancel: Subcommand<"cancel"> = Command.make(
  "cancel",
  { id },
  Effect.fnUntraced(function* ({ id }) {
    const mission = yield* send(id, { type: "cancel" })
    if (isOver(mission)) return yield* printMission(mission, 0)
    yield* say("The cancel is recorded, but the process that runs the mission has not acted on it. Is it suspended?")
    yield* printMission(mission)
  }),
).pipe(Command.withDescription("Stop a mission at once, and commit the work so far"))

const subject = Flag.String("subject").pipe(
  Flag.withDescription("Refuse if the mission has moved on from this call or question"),
  Flag.withMetavar("NAME"),
  Flag.optional,
)

/** Says back what was decided, since with no subject that is whatever the mission waits for now. */
const decide = Effect.fnUntraced(function* (
  id: string,
  named: Option.Option<string>,
  decision: Decision,
  what: string,
) {
  const { reason, subject: current } = yield* (yield* Missions).show(id)
  const mission = yield* send(id, { ...decision, subject: Option.getOrElse(named, () => current ?? "") })
  yield* acknowledge(`${what}\n${indented(reason?.message ?? "")}`)(mission)
})

export const approve: Subcommand<"approve"> = Command.make("approve", { id, subject }, ({ id, subject }) =>
  decide(id, subject, { type: "approve" }, "Approved:"),
).pipe(Command.withDescription("Allow the one call that a mission is waiting to make"))

export const deny: Subcommand<"deny"> = Command.make("deny", { id, subject }, ({ id, subject }) =>
  decide(id, subject, { type: "deny" }, "Denied:"),
).pipe(Command.withDescription("Refuse the call that a mission is waiting to make"))

export const answer: Subcommand<"answer"> = Command.make(
  "answer",
  { id, text: text("text", "Your answer"), subject },
  ({ id, text, subject }) => decide(id, subject, { type: "answer", text }, "Answered:"),
).pipe(Command.withDescription("Answer the agent's question"))
