// Writing a large checkout and removing it again is most of what a mission costs. So trials share one that no command
// can write to, and pass it on by renaming it: only one holds it at a time, and one that is half made is never left.
import { spawn } from "node:child_process"
import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import { constVoid } from "effect/Function"
import type { Task } from "./system.js"

/** Holds the checkouts that last only as long as one trial, and the spare. */
export const checksAt = (directory: string): string => join(directory, "checks")

const spareAt = (directory: string) => join(checksAt(directory), "spare")

const move = (from: string, to: string) => FileSystem.FileSystem.use((fs) => Effect.isSuccess(fs.rename(from, to)))

/** Moves the spare to `path`, and says whether there was one. */
export const takeSpare = (directory: string, path: string): Task<boolean> => move(spareAt(directory), path)

export const leaveSpare = (directory: string, path: string): Effect.Effect<void, never, FileSystem.FileSystem> =>
  Effect.asVoid(move(path, spareAt(directory)))

/** Removing it can take longer than the mission did, so nobody is kept waiting. What is left goes with the folder. */
export const discardSpare = Effect.fnUntraced(function* (
  directory: string,
): Effect.fn.Return<void, never, FileSystem.FileSystem> {
  const doomed = join(checksAt(directory), crypto.randomUUID())
  if (!(yield* move(spareAt(directory), doomed))) return
  const options = { cwd: "/", env: { PATH: "/usr/bin:/bin" }, detached: true, stdio: "ignore" } as const
  spawn("/bin/sh", ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', doomed], options).on("error", constVoid).unref()
})
