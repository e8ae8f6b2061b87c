import { dirname, join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Files } from "../languages/language.js"
import type { Steps, System, Task } from "../machine.js"
import { fields, type Git, line, nulSeparated, ownGit } from "./git.js"
import type { Executed } from "./process.js"

/** A file in a tree. */
export interface Entry {
  readonly mode: string
  readonly id: string
}

export interface Change {
  readonly path: string
  readonly before: Entry | undefined
  readonly after: Entry | undefined
}

export interface Signature {
  readonly name: string
  readonly email: string
  readonly date?: string
}

/** A mission's own git directory. Theseus builds every tree and commit here, and the agent cannot write to it. */
export interface Vault {
  readonly path: string
  readonly git: Git
  readonly treeOf: (commit: string) => Task<string>
  readonly files: (tree: string) => Task<Files>
  readonly changes: (from: string, to: string) => Task<ReadonlyArray<Change>>
  readonly diff: (from: string, to: string, paths?: ReadonlyArray<string>) => Task<string>
  readonly read: (entry: Entry | undefined) => Task<string>
  readonly write: (content: string) => Task<string>
  /** `tree` with these files set, or removed where there is no entry. */
  readonly amend: (tree: string, files: ReadonlyArray<readonly [string, Entry | undefined]>) => Task<string>
  readonly commit: (tree: string, parent: string | null, message: string, by?: Signature) => Task<string>
}

export const theseusSignature: Signature = { name: "Theseus", email: "theseus@localhost" }

export const vaultAt = (path: string): Vault => {
  const git = ownGit(dirname(path), { GIT_DIR: path })
  const treeOf = (commit: string) => line(git(["rev-parse", `${commit}^{tree}`]))
  const show = (object: string) => Effect.map(git(["cat-file", "blob", object]), ({ stdout }) => stdout)

  return {
    path,
    git,
    treeOf,
    files: Effect.fnUntraced(function* (tree: string): Steps<Files> {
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
    changes: (from, to) => Effect.map(fields(git(["diff-tree", "-r", "-z", "--no-renames", from, to])), parseChanges),
    diff: (from, to, paths) => Effect.map(diffIn(git, from, to, paths), ({ stdout }) => stdout),
    read: (entry) => (entry ? show(entry.id) : Effect.succeed("")),
    write: (content) => line(git(["hash-object", "-w", "--stdin"], { input: content })),
    amend: Effect.fnUntraced(function* (tree: string, files: ReadonlyArray<readonly [string, Entry | undefined]>) {
      if (files.length === 0) return yield* treeOf(tree)
      const scratch = yield* (yield* FileSystem.FileSystem).makeTempDirectoryScoped({ directory: path })
      const env = { GIT_INDEX_FILE: join(scratch, "index") }
      const lines = files.map(([file, entry]) => `${entry?.mode ?? 0} ${entry?.id ?? "0".repeat(tree.length)}\t${file}`)
      yield* git(["read-tree", tree], { env })
      yield* git(["update-index", "-z", "--index-info"], { env, input: nulSeparated(lines) })
      return yield* line(git(["write-tree"], { env }))
    }, Effect.scoped),
    commit: (tree, parent, message, { name, email, date } = theseusSignature) => {
      const as = (role: string) => ({
        [`GIT_${role}_NAME`]: name,
        [`GIT_${role}_EMAIL`]: email,
        ...(date && { [`GIT_${role}_DATE`]: date }),
      })
      const env = { ...as("AUTHOR"), ...as("COMMITTER") }
      return line(
        git(["commit-tree", tree, ...(parent ? ["-p", parent] : [])], { env, input: message.replaceAll("\0", "") }),
      )
    },
  }
}

/** A patch that `git apply` takes, whatever the configuration says. */
export const diffIn = (git: Git, from: string, to: string, paths: ReadonlyArray<string> = []): Task<Executed> =>
  git(["--literal-pathspecs", "diff-tree", "-p", "-M", "--binary", from, to, "--", ...paths])

const parseChanges = (output: ReadonlyArray<string>): ReadonlyArray<Change> =>
  output.flatMap((header, index) => {
    if (index % 2 === 1) return []
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = header.slice(1).split(" ")
    const entry = (mode: string, id: string) => (Number(mode) === 0 ? undefined : { mode, id })
    return [{ path: output[index + 1] ?? "", before: entry(oldMode, oldId), after: entry(newMode, newId) }]
  })
