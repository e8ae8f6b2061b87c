import { Clock, Effect, type Scope } from "effect"
import { addUsage, type BusEvent, type CapsuleEvent, type EventDraft, known } from "theseus-missions"
import type { MissionView } from "theseus-missions/harness"
import { activityOf, describeEvent } from "./describe-event.js"
import { clock, spending } from "./figures.js"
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
 * `from` is the mission as it stood before the first event.
 */
export const showProgress = Effect.fnUntraced(function* (
  from?: Pick<MissionView, "usage" | "runningMillis">,
): Effect.fn.Return<(event: BusEvent | EventDraft) => Effect.Effect<void>, never, Scope.Scope> {
  const { stderr } = process
  const paint = painter(stderr)
  const erase = isTerminal(stderr) ? "\r\x1b[2K" : ""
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
    stderr.write(erase + paint("dim", `${spinner[Math.floor(elapsed / 100) % spinner.length]} ${line}`))
  })
  if (erase !== "") {
    yield* Effect.addFinalizer(() => Effect.sync(() => stderr.write(erase)))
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
    stderr.write(`${erase}${erase === "" ? line : hanging(head, Bun.sliceAnsi(line, labelWidth), stderr)}\n`)
    if (erase !== "") yield* redraw
  })
})
