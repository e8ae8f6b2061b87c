import { basename, dirname, join } from "node:path"
import { type Duration, Effect, FileSystem, type Scope } from "effect"
import { type Environment, Machine, type Steps, type Task } from "../machine.js"
import { carryIn, carryOut, isPlainPath } from "./carry.js"
import { commandEnvironment } from "./environment.js"
import { line, ownGit } from "./git.js"
import { removeTree, runShell, type ShellResult } from "./process.js"
import { checksAt, leaveSpare, takeSpare } from "./spare.js"
import { killTagged, tagged } from "./tag.js"
import { Workspace } from "./workspace.js"

/** A clone of one commit with a git directory of its own, which borrows the vault's objects and writes none there. */
export interface Checkout {
  readonly path: string
  /** Holds the clone, and all else that is private to it. */
  readonly state: string
  /** Commands see it through an overlay, so what they write is in `state` and not at `path`. */
  readonly overlaid?: boolean
}

export const checkoutAt = (state: string): Checkout => ({ state, path: join(state, "tree") })

export const createCheckout = Effect.fnUntraced(function* (
  { path, state }: Checkout,
  commit: string,
): Steps<void, Workspace> {
  const fs = yield* FileSystem.FileSystem
  const { vault } = yield* Workspace
  const git = ownGit(path)
  const own = (name: string) => join(path, ".git", name)

  yield* removeTree(state)
  yield* fs.makeDirectory(own("info"), { recursive: true })
  yield* git(["init", "--quiet", "--template=", `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`])
  yield* fs.writeFileString(own("objects/info/alternates"), `${join(vault.path, "objects")}\n`)
  yield* fs.writeFileString(own("config"), "[user]\n\tname = Theseus\n\temail = theseus@localhost\n", { flag: "a" })
  for (const name of ["shallow", "info/exclude"]) {
    if (yield* fs.exists(join(vault.path, name))) yield* fs.copyFile(join(vault.path, name), own(name))
  }
  // Builds often take their version from a tag.
  const tags = yield* line(vault.git(["for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags"]))
  if (tags !== "") yield* git(["update-ref", "--stdin"], { input: `${tags}\n` })
  yield* fill(path, commit)
})

const fill = Effect.fnUntraced(function* (path: string, commit: string) {
  const settings = ["-c", "checkout.workers=0", "-c", "core.logAllRefUpdates=false"]
  yield* ownGit(path)([...settings, "checkout", "--quiet", "--force", "-B", "mission", commit])
  yield* carryIn(path)
})

/** Turns the spare into a checkout of `commit` by writing only what differs, and says whether it could. */
const reuseSpare = Effect.fnUntraced(function* ({ path, state }: Checkout, commit: string) {
  const { directory, vault } = yield* Workspace
  yield* (yield* FileSystem.FileSystem).makeDirectory(state, { recursive: true })
  if (!(yield* takeSpare(directory, path))) return false
  const changes = yield* vault.changes(yield* line(ownGit(path)(["rev-parse", "HEAD"])), commit)
  // Attributes decide how any file is written out.
  if (changes.some((change) => basename(change.path) === ".gitattributes")) return false
  yield* carryOut(path)
  yield* fill(path, commit)
  return true
})

/** Fewer files are quickly written, and a real folder has none of an overlay's oddities. */
const manyFiles = 1000

/** A checkout of `tree` that lasts as long as the scope. */
export const cleanCheckout = Effect.fnUntraced(function* (tree: string): Steps<Checkout, Workspace | Scope.Scope> {
  const { spec, directory, vault, sandbox } = yield* Workspace
  const isBase = tree === (yield* vault.treeOf(spec.base))
  const commit = isBase ? spec.base : yield* vault.commit(tree, spec.base, "The work under test")
  const overlaid = sandbox.overlays && (yield* vault.files(spec.base)).paths.size >= manyFiles
  const checkout = { ...checkoutAt(join(checksAt(directory), crypto.randomUUID().slice(0, 8))), overlaid }

  yield* Effect.addFinalizer(() => Effect.ignore(removeTree(checkout.state)))
  if (!(overlaid && (yield* reuseSpare(checkout, commit)))) yield* createCheckout(checkout, commit)
  if (overlaid) yield* Effect.addFinalizer(() => leaveSpare(directory, checkout.path))
  return checkout
})

export interface RunOptions {
  readonly timeout: Duration.Input
  /** How much output to keep. */
  readonly bytes: number
  /** From the root. By default, the mission's folder. */
  readonly folder?: string
  /** By default, what the mission allows. */
  readonly network?: boolean
  /** The holdout files that this one command may read. */
  readonly reveal?: ReadonlyArray<string>
  readonly env?: (inherited: Environment) => Environment
}

/** Runs a command in the sandbox. Nothing that it starts outlives it. */
export const runIn: (checkout: Checkout, command: string, options: RunOptions) => Task<ShellResult, Workspace> =
  Effect.fnUntraced(function* (
    checkout: Checkout,
    command: string,
    options: RunOptions,
  ): Steps<ShellResult, Workspace | Scope.Scope> {
    const fs = yield* FileSystem.FileSystem
    const { spec, vault, sandbox } = yield* Workspace
    const { folder = spec.folder, network = spec.network, reveal = [] } = options
    if (!(yield* fs.exists(join(checkout.path, folder))))
      return { code: 1, output: `The folder ${folder} no longer exists.` }

    const mountable = (path: string) =>
      Effect.zipWith(isPlainPath(checkout.path, path), fs.exists(join(checkout.path, dirname(path))), (a, b) => a && b)
    const carried = sandbox.overlays
      ? yield* Effect.filter(yield* Effect.filter(spec.carried, (path) => fs.exists(join(spec.root, path))), mountable)
      : []
    const inherited = commandEnvironment((yield* Machine).env)
    const launch = yield* sandbox.launch({
      checkout: checkout.path,
      overlaid: checkout.overlaid ?? false,
      appearsAt: spec.root,
      folder,
      state: checkout.state,
      overlays: carried.map((path) => ({ source: join(spec.root, path), path })),
      readable: [join(vault.path, "objects"), ...reveal],
      hidden: spec.holdoutFiles.flat().filter((path) => !reveal.includes(path)),
      network,
      env: { ...inherited, ...options.env?.(inherited) },
    })
    const tag = join(checkout.state, crypto.randomUUID())
    // A sandbox takes its processes with it. Without one, a process can leave its group.
    const sweep = launch.prefix.length === 0 ? Effect.ignore(killTagged(tag)) : Effect.void
    return yield* Effect.ensuring(runShell({ ...launch, env: tagged(launch.env, tag) }, command, options), sweep)
  }, Effect.scoped)
