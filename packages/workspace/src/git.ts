import { resolve } from "node:path"
import { type Brand, Effect, Record, Schema } from "effect"
import { type ExecOptions, type Executed, exec } from "./process.js"
import { type Environment, Machine, type Task, type TaskGen } from "./system.js"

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
  Effect.fnUntraced(function* (args: ReadonlyArray<string>, options: Omit<ExecOptions, "cwd"> = {}): TaskGen<Executed> {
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

/** The same as the user would run it, with their hooks, identity, signing and logins. Only for committing, and for reaching a remote. */
export const gitAsUser = (cwd: string): Git =>
  Effect.fnUntraced(function* (args: ReadonlyArray<string>, options: Omit<ExecOptions, "cwd"> = {}): TaskGen<Executed> {
    const isPlace = (name: string) => /^GIT_(DIR|WORK_TREE|COMMON_DIR|OBJECT_DIRECTORY|INDEX_FILE|PREFIX)$/.test(name)
    const env = Record.filter((yield* Machine).env, (_, name) => !isPlace(name))
    return yield* exec("git", args, { ...options, cwd, env: { ...env, ...options.env } })
  })

/** In a repository of Theseus's own. With no configuration, no file in the work can name a filter or a driver to run. */
export const ownGit = (cwd: string, env: Environment = {}): Git =>
  gitIn(cwd, {
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_COUNT: "0",
    XDG_CONFIG_HOME: "/dev/null",
    ...env,
  })

/** The same git, with more variables. */
export const withVariables =
  (git: Git, env: Environment): Git =>
  (args, options) =>
    git(args, { ...options, env: { ...env, ...options?.env } })

export const line = (run: Task<Executed>): Task<string> => Effect.map(run, ({ stdout }) => stdout.replace(/\n$/, ""))

/** Where a repository keeps `name`, which in a linked worktree may be shared with the others. */
export const gitPath = (root: string, name: string): Task<string> =>
  Effect.map(line(userGit(root)(["rev-parse", "--git-path", name])), (path) => resolve(root, path))

/** For output under `-z`. */
export const fields = (run: Task<Executed>): Task<ReadonlyArray<string>> =>
  Effect.map(run, ({ stdout }) => stdout.split("\0").slice(0, -1))

/**
 * A file's name need not be UTF-8. This is its bytes, one to a character, as they must go back to git or to the file
 * system. `nameOf` gives the text to show, or to match a pattern against.
 */
export type RawPath = Brand.Branded<string, "RawPath">

export const nameOf = (raw: RawPath): string => Buffer.from(raw, "latin1").toString()

export const rawPath = (name: string): RawPath => Buffer.from(name).toString("latin1") as RawPath

export const rawFields = (run: Task<Executed>): Task<ReadonlyArray<RawPath>> =>
  Effect.map(run, ({ bytes }) => Buffer.from(bytes).toString("latin1").split("\0").slice(0, -1) as Array<RawPath>)

/** Input under `-z`, of lines that hold raw paths. */
export const rawInput = (lines: ReadonlyArray<string>): Buffer => Buffer.from(nulSeparated(lines), "latin1")

/** A raw path in a folder, as `node:fs` takes it. */
export const onDisk = (folder: string, raw: string): Buffer => Buffer.from(`${rawPath(folder)}/${raw}`, "latin1")

/** Runs a command that takes paths on all but these. */
export const exceptFor = (git: Git, args: ReadonlyArray<string>, paths: ReadonlyArray<RawPath>): Task<Executed> =>
  git([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], {
    input: rawInput(paths.map((path) => `:(exclude,literal)${path}`)),
  })

export const nulSeparated = (items: ReadonlyArray<string>): string => items.map((item) => `${item}\0`).join("")

export const Tree: Schema.brand<Schema.String, "Tree"> = Schema.String.pipe(Schema.brand("Tree"))
export type Tree = typeof Tree.Type

export const Commit: Schema.brand<Schema.String, "Commit"> = Schema.String.pipe(Schema.brand("Commit"))
export type Commit = typeof Commit.Type

export const Paths: Schema.$Array<Schema.String> = Schema.Array(Schema.String)

/** The tree of the index. */
export const writeTree = (git: Git): Task<Tree> => Effect.map(line(git(["write-tree"])), (id) => Tree.make(id))

/** Nothing where a revision, as a person would type it, names no commit. */
export const commitNamed = (git: Git, revision: string): Task<Commit | undefined> => {
  const found = git(["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`], { accept: "any" })
  return Effect.map(line(found), (id) => (/^\w+$/.test(id) ? Commit.make(id) : undefined))
}
