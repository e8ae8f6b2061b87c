// What an agent can leave in its clone, and git cannot take. None of it may cost the rest of the work.
import { lstat } from "node:fs/promises"
import { Effect, FileSystem } from "effect"
import { fields, nameOf, onDisk, type RawPath } from "./git.js"
import { exec } from "./process.js"
import type { TaskGen } from "./system.js"

/** In MiB. Forges warn of a larger file, and refuse one of twice the size. */
const largestFile = 50

/** Gives the owner back the right to read, which git needs and does not record. Says where it had to. */
export const makeReadable = Effect.fnUntraced(function* (
  clone: string,
  except: ReadonlyArray<string>,
): TaskGen<ReadonlyArray<string>> {
  const skipped = [".git", ...except].flatMap((path) => [
    "-path",
    `./${path.replace(/[*?[\\]/g, "\\$&")}`,
    "-prune",
    "-o",
  ])
  const locked = "( -type d ! -perm -500 -o -type f ! -perm -400 )".split(" ")
  const unlock = ["-exec", "chmod", "u+rX", "{}", ";", "-print0"]
  yield* (yield* FileSystem.FileSystem).chmod(clone, 0o755)
  const paths = yield* fields(exec("find", [".", ...skipped, ...locked, ...unlock], { cwd: clone, accept: "any" }))
  return paths.map((path) => `${path.slice(2)} could not be read, so it was made readable.`)
})

/** Those of the paths that stay out of the commit, each with the reason. */
export const unfitFiles = (clone: string, paths: ReadonlyArray<RawPath>): Effect.Effect<ReadonlyMap<RawPath, string>> =>
  Effect.promise(async () => {
    const unfit = new Map<RawPath, string>()
    for (const path of paths) {
      const info = await lstat(onDisk(clone, path)).catch(() => undefined)
      if (!info || info.isDirectory() || info.isSymbolicLink()) continue
      const fault = info.isFile() ? `is over the limit of ${largestFile} MiB` : "is not a regular file"
      if (!info.isFile() || info.size > largestFile * 2 ** 20)
        unfit.set(path, `${nameOf(path)} ${fault}, so the commit has it as the base does, or not at all.`)
    }
    return unfit
  })
