import { resolve } from "node:path"
import { Effect, Record } from "effect"
import { type Environment, Machine, type Steps, type Task } from "../machine.js"
import { type ExecOptions, type Executed, exec } from "./process.js"

export type Git = (args: ReadonlyArray<string>, options?: Omit<ExecOptions, "cwd">) => Task<Executed>

/** Nothing that Theseus asks of git may run a hook, start a helper, leave a stray file or read a replaced object. */
const quiet = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.quotePath=false",
  "core.useReplaceRefs=false",
  "gc.auto=0",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting])

const gitIn = (cwd: string, fixed: Environment): Git =>
  Effect.fnUntraced(function* (args: ReadonlyArray<string>, options: Omit<ExecOptions, "cwd"> = {}): Steps<Executed> {
    // A caller that is itself a git hook has GIT_DIR and its kin set, for another repository.
    const inherited = Record.filter(
      (yield* Machine).env,
      (_, name) => !/^GIT_(?!CONFIG_|CEILING_|EXEC_PATH)/.test(name),
    )
    const env = {
      ...inherited,
      LC_ALL: "C",
      GIT_OPTIONAL_LOCKS: "0",
      GIT_TERMINAL_PROMPT: "0",
      ...fixed,
      ...options.env,
    }
    return yield* exec("git", [...quiet, ...args], { ...options, cwd, env })
  })

/** In the user's repository, under the user's configuration. */
export const userGit = (cwd: string): Git => gitIn(cwd, {})

/** In a repository of Theseus's own. With no configuration, no file in the work can name a filter or a driver to run. */
export const ownGit = (cwd: string, env: Environment = {}): Git =>
  gitIn(cwd, {
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_COUNT: "0",
    XDG_CONFIG_HOME: "/dev/null",
    ...env,
  })

export const line = (run: Task<Executed>): Task<string> => Effect.map(run, ({ stdout }) => stdout.replace(/\n$/, ""))

/** Where a repository keeps `name`, which in a linked worktree may be shared with the others. */
export const gitPath = (root: string, name: string): Task<string> =>
  Effect.map(line(userGit(root)(["rev-parse", "--git-path", name])), (path) => resolve(root, path))

/** For output under `-z`. */
export const fields = (run: Task<Executed>): Task<ReadonlyArray<string>> =>
  Effect.map(run, ({ stdout }) => stdout.split("\0").slice(0, -1))

export const nulSeparated = (items: ReadonlyArray<string>): string => items.map((item) => `${item}\0`).join("")
