import * as BunTerminal from "@effect/platform-bun/BunTerminal"
import { type Cause, Effect, Queue, Schedule, type Scope, type Terminal } from "effect"
import { write } from "../terminal.js"

export interface View<A, E, R> {
  /** Keeps what is drawn up to date, for as long as the view is shown. */
  readonly refresh: Effect.Effect<never, E, R>
  /** One string a row. What does not fit is cut off, with a mark. */
  draw(size: Terminal.Size): ReadonlyArray<string>
  /** A result closes the view. */
  onKey(name: string): A | undefined
}

/** Fails with `Done` when the person quits. */
export type Show = <A, E, R>(view: View<A, E, R>) => Effect.Effect<A, E | Cause.Done, R>

// The alternate screen, with no cursor and no wrapping.
const enter = "\x1b[?1049h\x1b[?25l\x1b[?7l"
const leave = "\x1b[?7h\x1b[?25h\x1b[?1049l"

const quits = ({ key }: Terminal.UserInput) => key.name === "q" || (key.ctrl && ["c", "d"].includes(key.name))

/** Takes the terminal over until the scope closes, and then gives it back as it was. */
export const openScreen: Effect.Effect<Show, never, Scope.Scope> = Effect.gen(function* () {
  const terminal = yield* BunTerminal.make(quits)
  const keys = yield* terminal.readInput
  yield* Effect.acquireRelease(write(process.stdout, enter), () => write(process.stdout, leave))
  let shown = ""

  return <A, E, R>(view: View<A, E, R>) => {
    const redraw = Effect.gen(function* () {
      const size = { columns: (yield* terminal.columns) || 80, rows: (yield* terminal.rows) || 24 }
      const lines = view.draw(size)
      const frame = Array.from(
        { length: size.rows },
        (_, row) => `\x1b[${row + 1};1H\x1b[2K${Bun.sliceAnsi(lines[row] ?? "", 0, size.columns, "…")}`,
      ).join("")
      // A resize may disturb the screen and yet leave the frame as it was.
      if (size.columns + frame !== shown) yield* write(process.stdout, frame)
      shown = size.columns + frame
    })
    const chosen = Effect.gen(function* () {
      while (true) {
        const result = view.onKey((yield* Queue.take(keys)).key.name)
        if (result !== undefined) return result
        yield* redraw
      }
    })
    const drawing = Effect.andThen(Effect.repeat(redraw, Schedule.spaced("100 millis")), Effect.never)
    return Effect.raceFirst(chosen, Effect.raceFirst(view.refresh, drawing))
  }
})
