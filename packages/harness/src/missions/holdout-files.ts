import { homedir } from "node:os"
import { dirname, join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Options } from "#schemas"
import { isWithin, shellCommands } from "#toolchains"
import { Machine, type Repository } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { resolvePath } from "../option-files.js"

/** The files and folders that a command names outside the repository, other than the system's and its programs. */
export const filesOutside = Effect.fnUntraced(function* (
  { root, folder }: Repository,
  command: string,
): TaskGen<ReadonlyArray<string>> {
  const fs = yield* FileSystem.FileSystem
  const { home, env } = yield* Machine
  const userHome = env.HOME ?? homedir()
  const shared = ["/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr/bin", "/usr/lib", root]
  const onPath = (path: string) => env.PATH?.split(":").some((bin) => isWithin(path, bin) || dirname(path) === bin)

  // Whole words find paths with spaces. Pieces find those in redirections, options and inline scripts.
  const expanded = command.replace(/\$HOME\b|\$\{HOME\}/g, () => userHome)
  const words = [...(yield* shellCommands(expanded)).flat(), ...expanded.split(/[\s"'=:,;<>|&()]+/)].filter((word) =>
    word.includes("/"),
  )
  const found = new Set<string>()
  for (const word of words) {
    const path = yield* resolvePath(join(root, folder), word.replace(/[^/]*[*?[{].*/s, ""))
    const tooWide = [root, userHome, home, "/tmp"].some((other) => isWithin(path, other))
    if (tooWide || onPath(path) || shared.some((other) => isWithin(other, path))) continue
    if (yield* Effect.orElseSucceed(fs.exists(path), () => false)) found.add(path)
  }
  return [...found]
})

/** For a model's request. A holdout's run is shown the files that it names, and its output goes back to the caller. */
export const refuseOutsideHoldouts = Effect.fnUntraced(function* (
  repository: Repository,
  { holdout = [] }: Options,
): TaskGen<void> {
  if ((yield* Effect.forEach(holdout, (command) => filesOutside(repository, command))).flat().length > 0)
    return yield* refuse("forbidden", "Only the user can give a holdout that names files outside the repository.")
})
