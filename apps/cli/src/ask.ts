import { createInterface } from "node:readline/promises"
import { Effect } from "effect"
import type { MissionsError } from "#harness"
import type { MissionRequest } from "#schemas"
import { plain } from "#wording"
import { isTerminal } from "./terminal.js"

export const isInteractive = (): boolean => process.stdin.isTTY === true && isTerminal(process.stderr)

/** One line from the person at the terminal. Nothing when there is no terminal, or they close the input. */
export const ask = (question: string): Effect.Effect<string | undefined> => {
  if (!isInteractive()) return Effect.undefined
  // The terminal does the line editing, so Ctrl-C stays a signal. Stdout is kept for the result.
  const open = Effect.sync(() => createInterface({ input: process.stdin, terminal: false }))
  return Effect.acquireUseRelease(
    open,
    (lines) =>
      Effect.callback<string | undefined>((resume) => {
        process.stderr.write(plain(question))
        lines.once("line", (line) => resume(Effect.succeed(line.trim())))
        lines.once("close", () => resume(Effect.undefined))
      }),
    (lines) => Effect.sync(() => lines.close()),
  )
}

/** What was typed before a prompt appeared is no reply to it. Only raw mode gives up a line that has no Enter yet. */
export const discardTyping: Effect.Effect<void> = Effect.suspend(() => {
  const { stdin } = process
  // In raw mode Ctrl-C is a key like any other.
  const discard = (keys: Buffer | string) => keys.includes("\x03") && process.kill(process.pid, "SIGINT")
  stdin.setRawMode(true).on("data", discard).resume()
  const restore = Effect.sync(() => void stdin.off("data", discard).setRawMode(false).pause())
  return Effect.ensuring(Effect.sleep("100 millis"), restore)
})

export const isYes = (answer: string | undefined): boolean => /^y(es)?$/i.test(answer ?? "")

/** Where there is no working sandbox, asks whether to do without one. */
export const orUnconfined = <A, R>(
  request: MissionRequest,
  start: (request: MissionRequest) => Effect.Effect<A, MissionsError, R>,
): Effect.Effect<A, MissionsError, R> =>
  Effect.catchIf(
    start(request),
    ({ kind }) => kind === "sandbox",
    Effect.fnUntraced(function* (error: MissionsError) {
      const answer = yield* ask(`${error.message}\nRun without a sandbox, with all of your access? [y/N] `)
      return yield* isYes(answer) ? start({ ...request, sandbox: "off" }) : error
    }),
  )
