import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import { languages } from "../languages/index.js"
import { Machine, type Steps, type Task } from "../machine.js"
import { fields, gitPath, line, nulSeparated, ownGit, userGit } from "./git.js"
import { removeTree } from "./process.js"
import { type Signature, theseusSignature, type Vault, vaultAt } from "./vault.js"

export interface Base {
  /** HEAD when the working tree is clean, and otherwise a commit of the working tree on top of it. */
  readonly base: string
  /** `null` in a repository with no commits. */
  readonly head: string | null
  readonly author: Signature
  readonly submodules: ReadonlyArray<string>
}

/** Makes the vault at `path`, and puts the user's working tree in it as it is now. Their repository is only read. */
export const takeBase = Effect.fnUntraced(function* (root: string, path: string): Steps<Base> {
  const fs = yield* FileSystem.FileSystem
  const git = userGit(root)
  const optional = (...args: ReadonlyArray<string>) => line(git(args, { accept: [0, 1] }))

  yield* fs.makeDirectory(dirname(path), { recursive: true, mode: 0o700 })
  const vault = vaultAt(path)
  // The repository is in use: another git can remove an object while it is copied, or stage one just after.
  const tree = yield* Effect.retry(Effect.andThen(cloneBare(root, path), snapshotUserTree(root, vault)), { times: 3 })

  const head = (yield* optional("rev-parse", "--quiet", "--verify", "HEAD")) || null
  const author = {
    name: (yield* optional("config", "user.name")) || theseusSignature.name,
    email: (yield* optional("config", "user.email")) || theseusSignature.email,
  }
  const clean = head !== null && (yield* vault.treeOf(head)) === tree
  const base = clean ? head : yield* vault.commit(tree, head, "Uncommitted changes, as the mission found them", author)
  yield* vault.git(["update-ref", "refs/theseus/base", base])

  const entries = yield* fields(vault.git(["ls-tree", "-r", "-z", tree]))
  const named = (pattern: RegExp) =>
    entries.filter((entry) => pattern.test(entry)).map((entry) => entry.slice(entry.indexOf("\t") + 1))
  yield* freezeIgnoreRules(root, vault, base, named(/^100.*[\t/]\.gitignore$/s))
  return { base, head, author, submodules: named(/^160000/) }
})

const cloneBare = Effect.fnUntraced(function* (root: string, path: string): Steps<void> {
  const fs = yield* FileSystem.FileSystem
  const options = ["--quiet", "--bare", "--dissociate", "--template="]
  yield* removeTree(path)
  yield* userGit(root)(["-c", "protocol.file.allow=always", "clone", ...options, "--", root, path])
  // A shallow repository is cloned by fetching, which leaves out what is only staged.
  if (yield* fs.exists(join(path, "shallow"))) yield* fs.copy(yield* gitPath(root, "objects"), join(path, "objects"))
})

/** The tree that `git add -A` would give, made with a copy of the index and with the objects written to the vault. */
export const snapshotUserTree: (root: string, vault: Vault) => Task<string> = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
) {
  const fs = yield* FileSystem.FileSystem
  const index = join(yield* fs.makeTempDirectoryScoped({ directory: vault.path }), "index")
  const original = yield* gitPath(root, "index")
  if (yield* fs.exists(original)) yield* fs.copy(original, index, { preserveTimestamps: true })
  const env = { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(vault.path, "objects") }
  // Git does not look at a file that is marked assume-unchanged, which it lists in lower case.
  const listed = Buffer.from((yield* userGit(root)(["ls-files", "-z", "-v"], { env })).bytes).toString("latin1")
  const assumed = [...listed.matchAll(/(?<=^|\0)h ([^\0]+\0)/g)].map(([, path]) => path).join("")
  if (assumed !== "") {
    const input = Buffer.from(assumed, "latin1")
    yield* userGit(root)(["update-index", "-z", "--no-assume-unchanged", "--stdin"], { env, input })
  }
  yield* userGit(root)(["-c", "core.safecrlf=false", "add", "--all"], { env })
  return yield* line(userGit(root)(["write-tree"], { env }))
}, Effect.scoped)

/** A folder of nothing but the base's .gitignore files, so that git can still be asked what the base ignores. */
export const ignoreRulesOf = (vault: Vault): string => join(vault.path, "base-ignores")

const freezeIgnoreRules = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
  base: string,
  gitignores: ReadonlyArray<string>,
) {
  const fs = yield* FileSystem.FileSystem
  const { env } = yield* Machine
  const configured = yield* line(userGit(root)(["config", "--path", "core.excludesFile"], { accept: [0, 1] }))
  const global = configured || join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), ".config"), "git/ignore")
  const rules = yield* Effect.forEach([resolve(root, global), yield* gitPath(root, "info/exclude")], (file) =>
    Effect.orElseSucceed(fs.readFileString(file), () => ""),
  )
  const litter = languages.flatMap((language) => language.litter ?? [])
  yield* fs.makeDirectory(join(vault.path, "info"), { recursive: true })
  yield* fs.writeFileString(join(vault.path, "info/exclude"), [...litter, ...rules, ""].join("\n"))

  yield* fs.makeDirectory(ignoreRulesOf(vault))
  if (gitignores.length === 0) return
  const git = ownGit(ignoreRulesOf(vault), {
    GIT_DIR: vault.path,
    GIT_WORK_TREE: ".",
    GIT_INDEX_FILE: join(vault.path, "ignores.index"),
  })
  yield* git(["read-tree", base])
  yield* git(["checkout-index", "-z", "--stdin"], { input: nulSeparated(gitignores) })
})
