import { Clock, Effect, type Scope } from "effect"
import { addUsage, type BusEvent, type CapsuleEvent, type EventDraft, known } from "#core"
import type { MissionView } from "#schemas"
import { clock, spending } from "#wording"
import { activityOf, describeEvent } from "./describe-event.js"
import { describeMembers } from "./describe-mission.js"
import { hanging, isTerminal, oneLine, painter } from "./terminal.js"

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"

/** The columns that `describeEvent` gives to a line's label. */
const labelWidth = 10

/** In a narrow window the last figures give way, so that the activity can still be read. */
const liveLine = (figures: string, activity: string, width: number): string => {
  const kept = figures.split(" · ")
  while (kept.length > 1 && kept.join(" · ").length + 20 > width) kept.pop()
  return oneLine([...kept, activity].join(" · "), width)
}

/**
 * Shows events on stderr as plain lines. On a terminal, a live line stays below them until the scope closes.
 * `from` is the mission as it stood before the first event. `latest` reads a campaign, whose missions are shown above that line.
 */
export const showProgress = Effect.fnUntraced(function* (
  from?: Pick<MissionView, "usage" | "runningMillis">,
  mayAsk = false,
  latest?: Effect.Effect<MissionView, unknown>,
): Effect.fn.Return<(event: BusEvent | EventDraft) => Effect.Effect<void>, never, Scope.Scope> {
  const { stderr } = process
  const paint = painter(stderr)
  // A live line would write over a question.
  const isLive = isTerminal(stderr) && !mayAsk
  let [table, drawn]: [ReadonlyArray<string>, number] = [[], 0]
  const erase = () => {
    const up = "\x1b[1A\x1b[2K".repeat(drawn)
    drawn = 0
    return isLive ? `\r\x1b[2K${up}` : ""
  }
  const started = yield* Clock.currentTimeMillis
  let usage = from?.usage
  let activity = "preparing"
  let writing = ""

  const redraw = Effect.map(Clock.currentTimeMillis, (now) => {
    const elapsed = now - started
    const figures = usage
      ? `step ${usage.steps} · ${spending(usage, (from?.runningMillis ?? 0) + elapsed)}`
      : clock(elapsed)
    const line = liveLine(figures, writing.trim() || activity, (stderr.columns || 80) - 3)
    stderr.write(
      erase() + [...table, paint("dim", `${spinner[Math.floor(elapsed / 100) % spinner.length]} ${line}`)].join("\n"),
    )
    drawn = table.length
  })
  // Where the window is too low for all, those that have landed give way first.
  const showMembers = ({ missions, usage: spent }: MissionView) => {
    const [all, room] = [missions ?? [], Math.max(0, (stderr.rows || 24) - 4)]
    table = describeMembers(
      all.length > room ? all.filter(({ landed }) => !landed).slice(0, room) : all,
      paint,
      (stderr.columns || 80) - 1,
    )
    activity = `${all.filter(({ landed }) => landed).length} of ${all.length} landed`
    usage = spent
  }

  if (isLive) {
    if (latest)
      yield* Effect.forkScoped(
        Effect.forever(Effect.delay(Effect.ignore(Effect.map(latest, showMembers)), "300 millis")),
      )
    yield* Effect.addFinalizer(() => Effect.sync(() => stderr.write(erase())))
    yield* Effect.forkScoped(Effect.forever(Effect.delay(redraw, "100 millis")))
  }

  return Effect.fnUntraced(function* (event) {
    if (!("data" in event)) {
      writing = (writing + event.text).slice(-40)
      return
    }
    const stored = known(event as CapsuleEvent)
    if (usage && stored.type === "model.reply") usage = addUsage(usage, { steps: 1, ...stored.data.usage })
    activity = activityOf(event) ?? activity
    writing = ""
    const line = describeEvent(event, paint)
    if (line === undefined) return
    const head = Bun.sliceAnsi(line, 0, labelWidth)
    stderr.write(`${erase()}${isLive ? hanging(head, Bun.sliceAnsi(line, labelWidth), stderr) : line}\n`)
    if (isLive) yield* redraw
  })
})
