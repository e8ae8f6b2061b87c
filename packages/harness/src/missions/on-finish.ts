import { homedir } from "node:os"
import { Effect, Stream } from "effect"
import { ChildProcess } from "effect/process"
import type { MissionView } from "#schemas"
import { Machine, type System } from "#workspace"
import { refuse } from "../errors.js"
import { userDefaults } from "../option-files.js"

/** Runs the user's `on-finish` command, if they have one. Whatever it does, the mission stands as it is. */
export const tellUser: (mission: MissionView) => Effect.Effect<void, never, System> = Effect.fnUntraced(
  function* (mission: MissionView) {
    const command = (yield* userDefaults)["on-finish"]
    if (command === undefined) return
    const { env } = yield* Machine
    const child = yield* ChildProcess.make("bash", ["-c", command], {
      // Not the repository, where a relative path would lead to somebody else's script.
      cwd: env.HOME ?? homedir(),
      env,
      stdin: Stream.make(Buffer.from(`${JSON.stringify(mission)}\n`)),
      stdout: "ignore",
      stderr: "inherit",
      killSignal: "SIGKILL",
    })
    const code = yield* child.exitCode
    // What it left running in the background is the user's business.
    yield* child.unref
    if (code !== 0) return yield* refuse("system", `it exited with ${code}`)
  },
  Effect.scoped,
  Effect.timeoutOrElse({ duration: "30 seconds", orElse: () => refuse("system", "it ran for over 30 seconds") }),
  Effect.catch(({ message }) => Effect.logWarning(`The on-finish command failed: ${message}`)),
)
