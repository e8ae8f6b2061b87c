import { lstatSync, readFileSync, realpathSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { Effect, Glob, Result } from "effect"
import { isWithin } from "#toolchains"
import type { Checkout } from "./checkout.js"
import { layerOf } from "./sandbox/sandbox.js"
import { onFiles, type Task } from "./system.js"

const largestFile = 64 * 2 ** 20

/** The regular files that match, each with what would change if it were written. A link is never followed out. */
const stamps = (root: string, globs: ReadonlyArray<string>): ReadonlyMap<string, string> => {
  const found = new Map<string, string>()
  for (const glob of lstatSync(root, { throwIfNoEntry: false }) ? globs : []) {
    for (const path of Result.getOrElse(
      Result.try(() => [...new Bun.Glob(glob).scanSync({ cwd: root, dot: true })]),
      () => [],
    )) {
      const info = lstatSync(join(root, path), { bigint: true })
      if (info.isFile() && isWithin(realpathSync(root), realpathSync(join(root, path))))
        found.set(path, `${info.ino} ${info.ctimeNs} ${info.size}`)
    }
  }
  return found
}

/** Where a command's writes to a checkout land. */
export const writesOf = ({ path, state, overlaid }: Checkout): string => (overlaid ? layerOf(state, path) : path)

/** Looks at a folder, and gives what reads the matching files that have been written since. One that is too large is empty. */
export const watchWrites = (root: string, globs: ReadonlyArray<string>): Task<Task<ReadonlyMap<string, string>>> =>
  Effect.map(
    onFiles(() => stamps(root, globs)),
    (before) =>
      onFiles(() => {
        const written = [...stamps(root, globs)]
          .filter(([path, stamp]) => before.get(path) !== stamp)
          .map(([path]) => path)
        const textOf = (file: string) => (lstatSync(file).size > largestFile ? "" : readFileSync(file, "utf8"))
        return new Map(written.sort().map((path) => [path, textOf(join(root, path))]))
      }),
  )

/** Changes whenever one of these files does, or a file in one of these folders. */
export const stampOf = (paths: ReadonlyArray<string>): Task<string> =>
  onFiles(() =>
    JSON.stringify(
      paths.map((path) =>
        [...stamps(dirname(path), [Glob.escape(basename(path)), `${Glob.escape(basename(path))}/**`])].sort(),
      ),
    ),
  )
