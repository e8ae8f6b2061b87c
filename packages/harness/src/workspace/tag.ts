import { Effect, FileSystem, Schedule } from "effect"
import type { Environment, Steps, Task } from "../machine.js"
import { isWithin } from "../paths.js"
import { kill } from "./process.js"

const variable = "THESEUS_STARTED_FOR"

/**
 * Marks a process as started for the folder `path`. Its children inherit the mark wherever they move, and unlike a
 * process id it never passes to a stranger.
 */
export const tagged = (env: Environment, path: string): Environment => ({ ...env, [variable]: path })

const findTagged = Effect.fnUntraced(function* (path: string): Steps<ReadonlyArray<number>> {
  const fs = yield* FileSystem.FileSystem
  const pids = (yield* Effect.orElseSucceed(fs.readDirectory("/proc"), () => []))
    .map(Number)
    .filter((pid) => pid > 0 && pid !== process.pid)
  const isMark = (entry: string) => entry.startsWith(`${variable}=`) && isWithin(path, entry.slice(variable.length + 1))
  const hasMark = (pid: number) =>
    Effect.match(fs.readFileString(`/proc/${pid}/environ`), {
      onSuccess: (entries) => entries.split("\0").some(isMark),
      onFailure: () => false,
    })
  return yield* Effect.filter(pids, hasMark, { concurrency: 16 })
})

/** Kills what was started for `path` or a folder in it, and waits until it is gone. Without /proc it finds nothing. */
export const killTagged = (path: string): Task<void> =>
  findTagged(path).pipe(
    Effect.tap((pids) => Effect.forEach(pids, kill)),
    // One of them may have forked since it was seen.
    Effect.repeat({ while: (pids) => pids.length > 0, schedule: Schedule.spaced("10 millis"), times: 200 }),
    Effect.asVoid,
  )
