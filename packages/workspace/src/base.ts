import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { Effect, FileSystem, Schema, type Scope } from "effect"
import { Toolchains } from "#toolchains"
import {
  Commit,
  commitNamed,
  exceptFor,
  fields,
  type Git,
  gitPath,
  line,
  nameOf,
  ownGit,
  Paths,
  rawFields,
  rawInput,
  rawPath,
  type Tree,
  userGit,
  withVariables,
  writeTree,
} from "./git.js"
import { copyHistory } from "./history.js"
import { removeTree } from "./process.js"
import { findLargeFiles } from "./repository.js"
import { untrackedSecrets } from "./secrets.js"
import { Machine, type TaskGen } from "./system.js"
import { emptyTree, theseusSignature, type Vault } from "./vault.js"

export class Base extends Schema.Opaque<Base>()(
  Schema.Struct({
    /** HEAD when the working tree is clean, and otherwise a commit of the working tree on top of it. */
    base: Commit,
    /** `null` in a repository with no commits. */
    head: Schema.NullOr(Commit),
    /** The files in which the base differs from HEAD, up to 1,000. */
    uncommitted: Schema.optionalKey(Paths),
    author: Schema.Struct({ name: Schema.String, email: Schema.String }),
    submodules: Paths,
    /** The store of Git LFS, in a repository that uses it. */
    largeFiles: Schema.optionalKey(Schema.String),
  }),
) {}

/** Makes the vault, with the user's working tree as it is now, less the files `apart`, and any `more` of their commits. Their repository is only read. */
export const takeBase = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
  more: ReadonlyArray<Commit> = [],
  apart: ReadonlyArray<string> = [],
): TaskGen<Base> {
  const optional = (...args: ReadonlyArray<string>) => line(userGit(root)(args, { accept: [0, 1] }))

  const fill = Effect.gen(function* () {
    yield* removeTree(vault.path)
    yield* (yield* FileSystem.FileSystem).makeDirectory(dirname(vault.path), { recursive: true, mode: 0o700 })
    const format = yield* optional("rev-parse", "--show-object-format")
    yield* vault.git(["init", "--quiet", "--bare", "--template=", `--object-format=${format}`])
    const head = (yield* commitNamed(userGit(root), "HEAD")) ?? null
    const snapshot = yield* snapshotUserTree(root, vault, apart)
    yield* copyHistory(root, snapshot.git, vault, [snapshot.tree, ...more, ...(head ? [head] : [])])
    return { ...snapshot, head, largeFiles: yield* findLargeFiles(root, snapshot.git) }
  })
  // The repository is in use: another git can remove an object while it is copied.
  const { tree, head, withheld, largeFiles } = yield* Effect.retry(Effect.scoped(fill), { times: 3 })

  const author = {
    name: (yield* optional("config", "user.name")) || theseusSignature.name,
    email: (yield* optional("config", "user.email")) || theseusSignature.email,
  }
  const changes = yield* vault.changes(head ?? (yield* emptyTree(vault)), tree)
  const message = "Uncommitted changes, as the mission found them"
  const base = head !== null && changes.length === 0 ? head : yield* vault.commit(tree, head, message, author)
  yield* vault.git(["update-ref", "refs/theseus/base", base])
  yield* freezeIgnoreRules(root, vault, withheld)
  yield* checkOutIgnoreFiles(vault, base)

  const entries = yield* fields(vault.git(["ls-tree", "-r", "-z", tree]))
  const submodules = entries.flatMap((entry) => /^160000 [^\t]*\t(.*)/s.exec(entry)?.[1] ?? [])
  return {
    base,
    head,
    uncommitted: changes.slice(0, 1000).map(({ path }) => path),
    author,
    submodules,
    ...(largeFiles && { largeFiles }),
  }
})

interface UserTree {
  readonly tree: Tree
  readonly withheld: ReadonlyArray<string>
  /** The user's git, which can also read the tree for as long as the scope lasts. */
  readonly git: Git
}

/** The tree that `git add -A` would give, less untracked secrets. It is made with a copy of the index, beside the vault. */
export const snapshotUserTree = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
  apart: ReadonlyArray<string> = [],
): TaskGen<UserTree, Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  const objects = yield* fs.makeTempDirectoryScoped({ directory: vault.path })
  yield* fs.makeDirectory(join(objects, "info"))
  yield* fs.writeFileString(join(objects, "info/alternates"), `${yield* gitPath(root, "objects")}\n`)
  const [original, index] = [yield* gitPath(root, "index"), join(objects, "index")]
  if (yield* fs.exists(original)) yield* fs.copy(original, index, { preserveTimestamps: true })
  const git = withVariables(userGit(root), { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: objects })

  // Git does not look at a file that is marked assume-unchanged, which it lists in lower case.
  const assumed = (yield* rawFields(git(["ls-files", "-z", "-v"]))).flatMap(
    (entry) => /^h (.*)/s.exec(entry)?.[1] ?? [],
  )
  if (assumed.length > 0)
    yield* git(["update-index", "-z", "--no-assume-unchanged", "--stdin"], { input: rawInput(assumed) })
  const isSparse = (yield* line(git(["config", "--bool", "core.sparseCheckout"], { accept: [0, 1] }))) === "true"
  const secrets = yield* untrackedSecrets(root)
  yield* exceptFor(
    git,
    ["-c", "core.safecrlf=false", "add", "--all", ...(isSparse ? ["--sparse"] : [])],
    [...secrets, ...apart.map(rawPath)],
  )
  return { tree: yield* writeTree(git), withheld: secrets.map(nameOf), git }
})

/** A folder of nothing but the base's .gitignore files, so that git can still be asked what the base ignores. */
export const ignoreRulesOf = (vault: Vault): string => join(vault.path, "base-ignores")

export const checkOutIgnoreFiles = Effect.fnUntraced(function* (vault: Vault, base: Commit): TaskGen<void> {
  yield* (yield* FileSystem.FileSystem).makeDirectory(ignoreRulesOf(vault), { recursive: true })
  const entries = yield* rawFields(vault.git(["ls-tree", "-r", "-z", base]))
  const gitignores = entries.flatMap((entry) => /^100[^\t]*\t((.*\/)?\.gitignore)$/s.exec(entry)?.[1] ?? [])
  if (gitignores.length === 0) return
  const git = ownGit(ignoreRulesOf(vault), {
    GIT_DIR: vault.path,
    GIT_WORK_TREE: ".",
    GIT_INDEX_FILE: join(vault.path, "ignores.index"),
  })
  yield* git(["read-tree", base])
  yield* git(["checkout-index", "--force", "-z", "--stdin"], { input: rawInput(gitignores) })
})

/** The rules that are in no tree: the user's own, and Theseus's. */
const freezeIgnoreRules = Effect.fnUntraced(function* (root: string, vault: Vault, withheld: ReadonlyArray<string>) {
  const fs = yield* FileSystem.FileSystem
  const { env } = yield* Machine
  const configured = yield* line(userGit(root)(["config", "--path", "core.excludesFile"], { accept: [0, 1] }))
  const global = configured || join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), ".config"), "git/ignore")
  const rules = yield* Effect.forEach([resolve(root, global), yield* gitPath(root, "info/exclude")], (file) =>
    Effect.orElseSucceed(fs.readFileString(file), () => ""),
  )
  const litter = (yield* Toolchains).languages.flatMap((language) => language.litter ?? [])
  const secrets = withheld.map((path) => `/${path.replace(/[*?[\\ ]/g, "\\$&").replaceAll("\n", "?")}`)
  yield* fs.makeDirectory(join(vault.path, "info"), { recursive: true })
  yield* fs.writeFileString(join(vault.path, "info/exclude"), [...litter, ...rules, ...secrets, ""].join("\n"))
})
