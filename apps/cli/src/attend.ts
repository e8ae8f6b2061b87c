import { Clock, Effect, Schedule } from "effect"
import type { Decision, Reason } from "#core"
import { Missions, type MissionsError } from "#harness"
import type { MissionView } from "#schemas"
import { plain } from "#wording"
import { attendTo } from "../../daemon/src/roster.js"
import { ask, discardTyping, isInteractive, isYes } from "./ask.js"
import { indented, localTime } from "./describe-mission.js"
import { painter, say } from "./terminal.js"

/**
 * On a terminal, sees a waiting mission through in place: takes the person's decision, or sits out a quota or a backoff.
 * Returns whether the mission can go on.
 */
export const attend = Effect.fnUntraced(function* (
  mission: MissionView,
): Effect.fn.Return<boolean, MissionsError, Missions> {
  const { id, reason, subject, resumesAt } = mission
  if (!isInteractive() || !reason || (subject === null && resumesAt === null)) return false
  if (reason.kind === "paused") return true
  const missions = yield* Missions

  const decide = Effect.fnUntraced(function* (subject: string) {
    yield* discardTyping
    const decision = yield* reason.kind === "question" ? askAnswer(reason.message) : askApproval(reason.message)
    if (decision) yield* missions.send(id, { ...decision, subject })
    return decision !== undefined
  })
  const settledElsewhere = missions.show(id).pipe(
    Effect.repeat({
      while: (now) => now.subject === subject && now.resumesAt === resumesAt,
      schedule: Schedule.spaced("500 millis"),
    }),
    Effect.tap(say("\nSomebody saw to it from elsewhere.")),
    Effect.map((now) => now.reason?.kind !== "paused" || now.resumesAt !== null),
  )
  const waiting = Effect.scoped(Effect.andThen(attendTo(id), sitOut(reason, resumesAt ?? "")))
  return yield* Effect.raceFirst(subject === null ? waiting : decide(subject), settledElsewhere)
})

const show = (heading: string, text: string) => say(`\n${painter(process.stderr)("bold", heading)}\n${indented(text)}`)

const askAnswer = Effect.fnUntraced(function* (question: string): Effect.fn.Return<Decision | undefined> {
  yield* show("The agent asks:", question)
  const text = yield* ask("Your answer (Enter to answer later): ")
  return text ? { type: "answer", text } : undefined
})

const askApproval = Effect.fnUntraced(function* (call: string): Effect.fn.Return<Decision | undefined> {
  yield* show("The agent wants to call:", call)
  while (true) {
    const text = yield* ask("Allow it? [y/n, or Enter to decide later] ")
    if (!text) return undefined
    if (isYes(text)) return { type: "approve" }
    if (/^no?$/i.test(text)) return { type: "deny" }
  }
})

const sitOut = Effect.fnUntraced(function* ({ kind, message }: Reason, until: string) {
  const why = kind === "quota" ? "The model's quota resets" : `${plain(message)}\nIt is tried again`
  yield* say(`\n${why} at ${localTime(until)}. Waiting until then; Ctrl-C to resume later.`)
  // By the date, and not one long timer, which would stand still while the machine sleeps.
  while ((yield* Clock.currentTimeMillis) < Date.parse(until)) yield* Effect.sleep("1 second")
  return true
})
