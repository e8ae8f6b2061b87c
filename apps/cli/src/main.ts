import { constants } from "node:os"
import { Effect } from "effect"
import { CliOutput } from "effect/cli"
import { runCli } from "./cli.js"
import { formatter } from "./help.js"

// A reader that has gone, such as `head`, must not stop a mission.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})

const fiber = Effect.runFork(Effect.provideService(runCli(process.argv.slice(2)), CliOutput.Formatter, formatter))

let signalled: number | undefined
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => {
    signalled ??= 128 + constants.signals[signal]
    fiber.interruptUnsafe()
  })
}
fiber.addObserver(() => process.exit(signalled))
