import { basename, join } from "node:path"
import { Context, Effect, FileSystem, type Scope } from "effect"
import { carryIn, carryOut } from "./carry.js"
import { Commit, line, ownGit, type Tree } from "./git.js"
import { fillLargeFiles } from "./large-files.js"
import { removeTree } from "./process.js"
import { copyRefs } from "./refs.js"
import { checksAt, leaveSpare, takeSpare } from "./spare.js"
import type { TaskGen } from "./system.js"
import { Workspace } from "./workspace.js"

/** A clone of one commit with a git directory of its own, which borrows the vault's objects and writes none there. */
export interface Checkout {
  readonly path: string
  /** Holds the clone, and all else that is private to it. */
  readonly state: string
  /** Commands see it through an overlay, so what they write is in `state` and not at `path`. */
  readonly overlaid?: boolean
  /** It is a folder of the user's own, which may be on another file system than `state`. */
  readonly inPlace?: boolean
  /** While its services run: the folder of the sockets that lead to them, and to the forwarded ports. */
  readonly sockets?: string
}

export const checkoutAt = (state: string): Checkout => ({ state, path: join(state, "tree") })

export const createCheckout = Effect.fnUntraced(function* (
  { path, state }: Checkout,
  commit: Commit,
): TaskGen<void, Workspace> {
  const fs = yield* FileSystem.FileSystem
  const { vault } = yield* Workspace
  const git = ownGit(path)
  const own = (name: string) => join(path, ".git", name)

  yield* removeTree(state)
  yield* fs.makeDirectory(own("info"), { recursive: true })
  yield* git(["init", "--quiet", "--template=", `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`])
  yield* fs.writeFileString(own("objects/info/alternates"), `${join(vault.path, "objects")}\n`)
  const more = yield* Effect.orElseSucceed(fs.readFileString(join(vault.path, "checkout-config")), () => "")
  const config = `[user]\n\tname = Theseus\n\temail = theseus@localhost\n${more}`
  yield* fs.writeFileString(own("config"), config, { flag: "a" })
  for (const name of ["shallow", "info/exclude"]) {
    if (yield* fs.exists(join(vault.path, name))) yield* fs.copyFile(join(vault.path, name), own(name))
  }
  yield* copyRefs(vault.git, git)
  yield* fill(path, commit)
})

const fill = Effect.fnUntraced(function* (path: string, commit: Commit) {
  const settings = ["-c", "checkout.workers=0", "-c", "core.logAllRefUpdates=false"]
  yield* ownGit(path)([...settings, "checkout", "--quiet", "--force", "-B", "theseus/work", commit])
  yield* fillLargeFiles(path)
  yield* carryIn(path)
})

/** Turns the spare into a checkout of `commit` by writing only what differs, and says whether it could. */
const reuseSpare = Effect.fnUntraced(function* ({ path, state }: Checkout, commit: Commit) {
  const { directory, vault } = yield* Workspace
  yield* (yield* FileSystem.FileSystem).makeDirectory(state, { recursive: true })
  if (!(yield* takeSpare(directory, path))) return false
  const changes = yield* vault.changes(Commit.make(yield* line(ownGit(path)(["rev-parse", "HEAD"]))), commit)
  // Attributes decide how any file is written out.
  if (changes.some((change) => basename(change.path) === ".gitattributes")) return false
  yield* carryOut(path)
  yield* fill(path, commit)
  return true
})

/** Fewer files are quickly written, and a real folder has none of an overlay's oddities. */
const manyFiles = 1000

/** A checkout of `tree` that lasts as long as the scope. `inFull` asks for one whose writes all land at its path. */
export const cleanCheckout = Effect.fnUntraced(function* (
  tree: Tree,
  inFull = false,
): TaskGen<Checkout, Workspace | Scope.Scope> {
  const { origin, directory, vault, sandbox } = yield* Workspace
  const { base, given = base } = origin
  const [same] = yield* Effect.filter(new Set([base, given]), (commit) =>
    Effect.map(vault.treeOf(commit), (own) => own === tree),
  )
  const commit = same ?? (yield* vault.commit(tree, given, "The work under test"))
  // A service shares the checkout with its checks, and a large file is not what the index says.
  const mayOverlay = sandbox.overlays && !inFull && !origin.services?.length && !origin.largeFiles
  const overlaid = mayOverlay && (yield* vault.files(origin.base)).paths.size >= manyFiles
  const checkout = { ...checkoutAt(join(checksAt(directory), crypto.randomUUID().slice(0, 8))), overlaid }

  yield* Effect.addFinalizer(() => Effect.ignore(removeTree(checkout.state)))
  if (!(overlaid && (yield* reuseSpare(checkout, commit)))) yield* createCheckout(checkout, commit)
  if (overlaid) yield* Effect.addFinalizer(() => leaveSpare(directory, checkout.path))
  return checkout
})

/** The checkout that an agent works in. */
export class WorkingCopy extends Context.Service<WorkingCopy, Checkout>()("theseus/WorkingCopy") {}
