import { Effect, FileSystem, Schedule } from "effect"
import { isWithin } from "#toolchains"
import { exec, kill } from "./process.js"
import type { Environment, Task, TaskGen } from "./system.js"

const variable = "THESEUS_STARTED_FOR"

/**
 * Marks a process as started for the folder `path`. Its children inherit the mark wherever they move, and unlike a
 * process id it never passes to a stranger.
 */
export const tagged = (env: Environment, path: string): Environment => ({ ...env, [variable]: path })

/** Each process with its variables, which Linux keeps in /proc and a Mac's `ps` prints. */
const environments = Effect.fnUntraced(function* (): TaskGen<ReadonlyArray<readonly [number, string]>> {
  const fs = yield* FileSystem.FileSystem
  if (process.platform !== "linux") {
    const { stdout } = yield* exec("/bin/ps", ["axeww", "-o", "pid=,command="], { env: {} })
    return stdout.split(/^(?= *\d+ )/m).map((row) => [Number.parseInt(row, 10), row.replace(/ (?=\w+=)|\n$/g, "\0")])
  }
  const read = (pid: number) =>
    Effect.map(
      Effect.orElseSucceed(fs.readFileString(`/proc/${pid}/environ`), () => ""),
      (text) => [pid, text] as const,
    )
  const pids = (yield* Effect.orElseSucceed(fs.readDirectory("/proc"), () => [])).map(Number).filter((pid) => pid > 0)
  return yield* Effect.forEach(pids, read, { concurrency: 16 })
})

const findTagged = (path: string): Task<ReadonlyArray<number>> => {
  const isMark = (entry: string) => entry.startsWith(`${variable}=`) && isWithin(path, entry.slice(variable.length + 1))
  return Effect.map(environments(), (all) =>
    all.flatMap(([pid, entries]) => (pid !== process.pid && entries.split("\0").some(isMark) ? [pid] : [])),
  )
}

/** Kills what was started for `path` or a folder in it, and waits until it is gone. */
export const killTagged = (path: string): Task<void> =>
  findTagged(path).pipe(
    Effect.tap((pids) => Effect.forEach(pids, kill)),
    // One of them may have forked since it was seen.
    Effect.repeat({ while: (pids) => pids.length > 0, schedule: Schedule.spaced("10 millis"), times: 200 }),
    Effect.asVoid,
  )
