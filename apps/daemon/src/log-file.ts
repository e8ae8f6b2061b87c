import { appendFileSync, renameSync, statSync } from "node:fs"
import { join } from "node:path"
import { Logger } from "effect"

export const logPath = (home: string): string => join(home, "daemon.log")

/** Appends to a file, which takes the place of `path.1` when it is full. */
export const cappedFile = (path: string, largest = 2 ** 21): Logger.Logger<unknown, void> =>
  Logger.map(Logger.formatJson, (line) => {
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > largest) renameSync(path, `${path}.1`)
      appendFileSync(path, `${line.slice(0, 10_000)}\n`, { mode: 0o600 })
    } catch {
      // A log that cannot be written must not stop a mission.
    }
  })
