import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Files } from "#toolchains"
import {
  Commit,
  fields,
  type Git,
  line,
  nameOf,
  ownGit,
  type RawPath,
  rawFields,
  rawInput,
  Tree,
  withVariables,
  writeTree,
} from "./git.js"
import type { Executed } from "./process.js"
import { fault, type System, type Task, type TaskGen } from "./system.js"

/** A file in a tree. */
export interface Entry {
  readonly mode: string
  readonly id: string
}

export interface Change {
  readonly path: string
  readonly raw: RawPath
  readonly before: Entry | undefined
  readonly after: Entry | undefined
}

export type Amendment = readonly [Pick<Change, "raw">, Entry | undefined]

export interface Signature {
  readonly name: string
  readonly email: string
  readonly date?: string
}

/** A workspace's own git directory. Theseus builds every tree and commit here, and the agent cannot write to it. */
export interface Vault {
  readonly path: string
  readonly git: Git
  readonly treeOf: (commit: Commit | Tree) => Task<Tree>
  readonly files: (tree: Commit | Tree) => Task<Files>
  readonly changes: (from: Commit | Tree, to: Commit | Tree) => Task<ReadonlyArray<Change>>
  /** For reading: a binary or very large file is only named. */
  readonly diff: (from: Commit, to: Tree, paths?: ReadonlyArray<string>) => Task<string>
  readonly read: (entry: Entry | undefined) => Task<string>
  readonly write: (content: string) => Task<string>
  /** `tree` with these files set, or removed where there is no entry. */
  readonly amend: (tree: Commit | Tree, files: ReadonlyArray<Amendment>) => Task<Tree>
  readonly commit: (tree: Tree, parent: Commit | null, message: string, by?: Signature) => Task<Commit>
}

export const theseusSignature: Signature = { name: "Theseus", email: "theseus@localhost" }

/** The vault in a workspace's folder. */
export const vaultIn = (directory: string): Vault => {
  const path = join(directory, "git")
  const git = ownGit(directory, { GIT_DIR: path })
  const treeOf = (commit: string) => Effect.map(line(git(["rev-parse", `${commit}^{tree}`])), (id) => Tree.make(id))
  const show = (object: string) => Effect.map(git(["cat-file", "blob", object]), ({ stdout }) => stdout)

  return {
    path,
    git,
    treeOf,
    files: Effect.fnUntraced(function* (tree: string): TaskGen<Files> {
      const system = yield* Effect.context<System>()
      const paths = new Set(yield* fields(git(["ls-tree", "-r", "-z", "--name-only", tree])))
      const read = (file: string) =>
        paths.has(file)
          ? show(`${tree}:${file}`).pipe(
              Effect.orElseSucceed(() => undefined),
              Effect.provide(system),
            )
          : Effect.undefined
      return { paths, read }
    }),
    changes: (from, to) =>
      Effect.map(rawFields(git(["diff-tree", "-r", "-z", "--no-renames", from, to])), parseChanges),
    diff: (from, to, paths = []) => {
      const args = ["-c", "core.bigFileThreshold=1m", "--literal-pathspecs", "diff-tree", "-p", "-M", from, to]
      return Effect.map(git([...args, "--", ...paths]), ({ stdout }) => stdout)
    },
    read: (entry) => (entry && entry.mode !== "160000" ? show(entry.id) : Effect.succeed("")),
    write: (content) => line(git(["hash-object", "-w", "--stdin"], { input: content })),
    amend: Effect.fnUntraced(function* (tree: string, files: ReadonlyArray<Amendment>) {
      if (files.length === 0) return yield* treeOf(tree)
      const scratch = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped({ directory: path })
      const env = { GIT_INDEX_FILE: join(scratch, "index") }
      const lines = files.map(
        ([{ raw }, entry]) => `${entry?.mode ?? 0} ${entry?.id ?? "0".repeat(tree.length)}\t${raw}`,
      )
      yield* git(["read-tree", tree], { env })
      yield* git(["update-index", "-z", "--index-info"], { env, input: rawInput(lines) })
      return yield* writeTree(withVariables(git, env))
    }, Effect.scoped),
    commit: (tree, parent, message, { name, email, date } = theseusSignature) => {
      const as = (role: string) => ({
        [`GIT_${role}_NAME`]: name,
        [`GIT_${role}_EMAIL`]: email,
        ...(date && { [`GIT_${role}_DATE`]: date }),
      })
      const env = { ...as("AUTHOR"), ...as("COMMITTER") }
      const made = git(["commit-tree", tree, ...(parent ? ["-p", parent] : [])], { env, input: message })
      return Effect.map(line(made), (id) => Commit.make(id))
    },
  }
}

export const emptyTree = ({ git }: Vault): Task<Tree> => Effect.map(line(git(["mktree"])), (id) => Tree.make(id))

const largestPatch = 128

/** A patch that `git apply` takes, whatever the configuration says. */
export const diffIn = (git: Git, from: Commit, to: Commit | Tree): Task<Executed> => {
  const message = `The patch is over the limit of ${largestPatch} MiB. Use git on the branch.`
  const limit = { bytes: largestPatch * 2 ** 20, error: fault("state", message) }
  return git(["diff-tree", "-p", "-M", "--binary", from, to], { limit })
}

export const parseChanges = (output: ReadonlyArray<RawPath>): ReadonlyArray<Change> =>
  output.flatMap((header, index) => {
    if (index % 2 === 1) return []
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = header.slice(1).split(" ")
    const entry = (mode: string, id: string) => (Number(mode) === 0 ? undefined : { mode, id })
    const raw = output[index + 1] as RawPath
    return [{ path: nameOf(raw), raw, before: entry(oldMode, oldId), after: entry(newMode, newId) }]
  })
