import { join, relative } from "node:path"
import { Effect, FileSystem, Option } from "effect"
import { isWithin } from "#toolchains"
import type { TaskGen } from "../system.js"

/** By bubblewrap's option: which of the words after it is the mount point, and which the folder that takes its writes. */
const operands: Readonly<Record<string, readonly [at: number, writes?: number]>> = {
  "--bind": [2, 1],
  "--overlay": [3, 1],
  "--ro-bind": [2],
  "--ro-bind-try": [2],
  "--tmpfs": [1],
}

/**
 * Removes each link or file that an earlier command left on the way to a mount point, as it can in its private home.
 * Before 0.12, bubblewrap follows such a link while it still sees the whole machine (CVE-2026-87766).
 */
export const clearWayFor = Effect.fnUntraced(function* (args: ReadonlyArray<string>): TaskGen<void> {
  const fs = yield* FileSystem.FileSystem
  const mounts = args.flatMap((option, index) => {
    const [at, writes] = (Object.hasOwn(operands, option) && operands[option]) || []
    return at ? [{ at: args[index + at] ?? "", writes: writes && args[index + writes] }] : []
  })
  for (const [index, { at }] of mounts.entries()) {
    const under = mounts.slice(0, index).findLast((earlier) => isWithin(earlier.at, at))
    if (!under?.writes || under.at === at) continue
    const names = relative(under.at, at).split("/")
    for (const depth of names.keys()) {
      const path = join(under.writes, ...names.slice(0, depth + 1))
      const type = Option.getOrUndefined(yield* Effect.option(fs.lstat(path)))?.type
      if (type === "Directory") continue
      // The mount point of a file is a file.
      if (type === "SymbolicLink" || (type && depth < names.length - 1)) yield* fs.remove(path)
      break
    }
  }
})
