import { createInterface } from "node:readline/promises"
import { Effect } from "effect"
import type { MissionRequest, MissionsError } from "theseus-missions/harness"
import { isTerminal, plain } from "./terminal.js"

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

export const discardTyping: Effect.Effect<void> = Effect.suspend(() => ask("")).pipe(
  Effect.timeoutOrElse({ duration: "100 millis", orElse: () => Effect.undefined }),
  Effect.repeat({ until: (line) => line === undefined }),
  Effect.asVoid,
)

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
