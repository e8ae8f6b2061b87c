import { Clock, Effect, type Scope } from "effect"
import { addUsage, type BusEvent, type CapsuleEvent, type EventDraft, known } from "theseus-missions"
import type { MissionView } from "theseus-missions/harness"
import { activityOf, describeEvent } from "./describe-event.js"
import { spending } from "./figures.js"
import { isTerminal, oneLine, painter } from "./terminal.js"

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"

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
    const figures = usage ? `step ${usage.steps} · ${spending(usage, (from?.runningMillis ?? 0) + elapsed)} · ` : ""
    const line = `${spinner[Math.floor(elapsed / 100) % spinner.length]} ${figures}${writing.slice(-60) || activity}`
    stderr.write(erase + paint("dim", oneLine(line, (stderr.columns || 80) - 1)))
  })
  if (erase !== "") {
    yield* Effect.addFinalizer(() => Effect.sync(() => stderr.write(erase)))
    yield* Effect.forkScoped(Effect.forever(Effect.delay(redraw, "100 millis")))
  }

  return (event) =>
    Effect.sync(() => {
      if (!("data" in event)) {
        writing += event.text
        return
      }
      const stored = known(event as CapsuleEvent)
      if (usage && stored.type === "model.reply") usage = addUsage(usage, { steps: 1, ...stored.data.usage })
      activity = activityOf(event) ?? activity
      writing = ""
      const line = describeEvent(event, paint)
      if (line !== undefined) stderr.write(`${erase}${line}\n`)
    })
})
