import { dirname, join } from "node:path"
import { type Duration, Effect, FileSystem, type Scope } from "effect"
import { type Environment, Machine, type Steps, type Task } from "../machine.js"
import { carryIn, isPlainPath } from "./carry.js"
import { commandEnvironment } from "./environment.js"
import { line, ownGit } from "./git.js"
import { removeTree, runShell, type ShellResult } from "./process.js"
import { type Inventory, inventoryOf, leaveSpare, salvage, takeSpare } from "./salvage.js"
import { killTagged, tagged } from "./tag.js"
import { Workspace } from "./workspace.js"

/** A clone of one commit with a git directory of its own, which borrows the vault's objects and writes none there. */
export interface Checkout {
  readonly path: string
  /** Holds the clone, and all else that is private to it. */
  readonly state: string
}

export const checkoutAt = (state: string): Checkout => ({ state, path: join(state, "tree") })

/** Holds the checkouts that last only as long as one trial. */
export const checksAt = (directory: string): string => join(directory, "checks")

/** Gives the inventory of what git wrote, if that is worth keeping. */
export const createCheckout = Effect.fnUntraced(function* (
  { path, state }: Checkout,
  commit: string,
): Steps<Inventory | undefined, Workspace> {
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
  yield* useSpare(path, commit)
  yield* git(["-c", "checkout.workers=0", "checkout", "--quiet", "--force", "-b", "mission", commit])
  const inventory = inventoryOf(path)
  yield* carryIn(path)
  return inventory
})

const useSpare = Effect.fnUntraced(function* (path: string, commit: string) {
  const { vault } = yield* Workspace
  const spare = yield* takeSpare
  if (!spare) return
  const changed = (yield* vault.changes(spare.commit, commit)).map(({ path }) => path)
  salvage(spare, changed, path)

  // No proof rests on timestamps alone: git reads every file that was moved, and will replace any that differs.
  const git = ownGit(path)
  yield* git(["read-tree", commit])
  yield* git(["update-index", "-q", "--refresh"])
  yield* git(["clean", "--quiet", "-ffdx"])
}, Effect.scoped)

/** A checkout of `tree` that lasts as long as the scope. */
export const cleanCheckout = Effect.fnUntraced(function* (tree: string): Steps<Checkout, Workspace | Scope.Scope> {
  const { spec, directory, vault } = yield* Workspace
  const checkout = checkoutAt(join(checksAt(directory), crypto.randomUUID().slice(0, 8)))
  const isBase = tree === (yield* vault.treeOf(spec.base))
  const commit = isBase ? spec.base : yield* vault.commit(tree, spec.base, "The work under test")

  let inventory: Inventory | undefined
  yield* Effect.addFinalizer(() =>
    inventory ? leaveSpare({ ...checkout, commit, inventory }) : Effect.ignore(removeTree(checkout.state)),
  )
  inventory = yield* createCheckout(checkout, commit)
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
