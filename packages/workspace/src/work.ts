import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import { ignoreRulesOf } from "./base.js"
import { type Checkout, checkoutAt, createCheckout } from "./checkout.js"
import {
  exceptFor,
  type Git,
  nameOf,
  ownGit,
  type RawPath,
  rawFields,
  rawInput,
  rawPath,
  Tree,
  writeTree,
} from "./git.js"
import { addLargeFiles } from "./large-files.js"
import type { Task, TaskGen } from "./system.js"
import { makeReadable, unfitFiles } from "./unfit-files.js"
import { type Origin, Workspace } from "./workspace.js"

/** The clone that the agent works in. */
export const workAt = (directory: string): Checkout => checkoutAt(join(directory, "work"))

/** Names the tree that setup left. It exists only while the clone is whole. */
const markerAt = (directory: string) => join(directory, "set-up")

/** `setUp` runs in the new clone. What it changes there is not the agent's work. */
export const createWork = Effect.fnUntraced(function* <A, R>(
  setUp: ((work: Checkout) => Task<A, R>) | undefined,
): TaskGen<A | undefined, Workspace | R> {
  const fs = yield* FileSystem.FileSystem
  const { origin, directory, vault } = yield* Workspace
  const work = workAt(directory)
  const marker = markerAt(directory)
  yield* fs.remove(marker, { force: true })
  yield* createCheckout(work, origin.base)
  // Taken before any command has run there. With it, a snapshot reads only the files that changed.
  yield* fs.copy(join(work.path, ".git/index"), join(vault.path, "work.index"), {
    overwrite: true,
    preserveTimestamps: true,
  })
  const result = setUp && (yield* setUp(work))
  yield* fs.writeFileString(`${marker}.new`, setUp ? (yield* snapshotFiles()).tree : origin.base)
  yield* fs.rename(`${marker}.new`, marker)
  return result
})

/** Puts work that exists into a clone that has just been made. Its files count as tracked, whatever the base ignores. */
export const restoreWork = Effect.fnUntraced(function* (tree: Tree): TaskGen<void, Workspace> {
  const { origin, directory, vault } = yield* Workspace
  const index = join(vault.path, "work.index")
  const git = ownGit(workAt(directory).path, { GIT_DIR: vault.path, GIT_WORK_TREE: ".", GIT_INDEX_FILE: index })
  // With two trees git writes only what differs between them, so what setup changed stays.
  yield* git(["read-tree", "--reset", "-u", origin.base, tree])
})

export interface Snapshot {
  readonly tree: Tree
  /** New files that the agent's own git would add, and that the base's rules keep out. */
  readonly leftOut: ReadonlyArray<string>
  /** What was wrong with the files that a commit cannot hold as they were, a sentence each. */
  readonly unfit: ReadonlyArray<string>
}

/** The agent's work, or nothing before it has a clone. Its own commits, index and config play no part. */
export const snapshotWork = Effect.fnUntraced(function* (): TaskGen<Snapshot | undefined, Workspace> {
  const fs = yield* FileSystem.FileSystem
  const { origin, directory, vault } = yield* Workspace
  const marker = markerAt(directory)
  if (!(yield* fs.exists(marker))) return undefined
  const [setUp, { tree, ...rest }] = [Tree.make(yield* fs.readFileString(marker)), yield* snapshotFiles()]
  if (`${setUp}` === origin.base) return { tree, ...rest }
  const touched = new Set((yield* vault.changes(setUp, tree)).map(({ path }) => path))
  const bySetup = (yield* vault.changes(origin.base, setUp)).filter(({ path }) => !touched.has(path))
  return {
    tree: yield* vault.amend(
      tree,
      bySetup.map((file) => [file, file.before]),
    ),
    ...rest,
  }
})

/** The same, where an agent that has no clone yet has changed nothing. */
export const currentWork: Task<Snapshot, Workspace> = Effect.gen(function* () {
  const { origin, vault } = yield* Workspace
  return (yield* snapshotWork()) ?? { tree: yield* vault.treeOf(origin.base), leftOut: [], unfit: [] }
})

const snapshotFiles = Effect.fnUntraced(function* () {
  const fs = yield* FileSystem.FileSystem
  const { origin, directory, vault } = yield* Workspace
  const index = join(yield* fs.makeTempDirectoryScoped({ directory: vault.path }), "index")
  yield* fs.copy(join(vault.path, "work.index"), index, { preserveTimestamps: true })
  const over = (folder: string) => ownGit(folder, { GIT_DIR: vault.path, GIT_WORK_TREE: ".", GIT_INDEX_FILE: index })
  const clone = workAt(directory).path
  const git = over(clone)
  const foreign = foreignPaths(origin)
  const unlocked = yield* makeReadable(clone, foreign)

  const others = yield* untracked(git, foreign)
  const ask = ["check-ignore", "-z", "--no-index", "--stdin"]
  const input = rawInput(others.map((path) => `./${path}`))
  const found = others.length === 0 ? [] : yield* rawFields(over(ignoreRulesOf(vault))(ask, { input, accept: [0, 1] }))
  const ignored = new Set(found.map((path) => path.slice(2) as RawPath))
  const added = others.filter((path) => !ignored.has(path))
  // Git would look into a submodule by running itself there, under a configuration that the agent can write.
  const touched = yield* rawFields(git(["diff-files", "-z", "--name-only", "--ignore-submodules"]))
  const unfit = yield* unfitFiles(clone, [...touched, ...added])

  yield* exceptFor(git, ["add", "--update"], [...origin.submodules.map(rawPath), ...unfit.keys()])
  const large = yield* addLargeFiles(
    git,
    clone,
    added.filter((path) => !unfit.has(path)),
  )
  const fit = added.filter((path) => !unfit.has(path) && !large.has(path))
  if (fit.length > 0)
    yield* git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { input: rawInput(fit) })
  const tree = yield* writeTree(git)
  return { tree, leftOut: [...ignored].map(nameOf), unfit: [...unlocked, ...unfit.values()] }
}, Effect.scoped)

/** What a checkout holds that no tree put there. */
export const foreignPaths = ({ carried, copied, environments = [] }: Origin): ReadonlyArray<string> => [
  ...carried,
  ...copied,
  ...environments.map(({ path }) => path),
]

/** New files, also in any repository that the agent started. Git enters one only if the index has a path in it. */
export const untracked = Effect.fnUntraced(function* (
  git: Git,
  except: ReadonlyArray<string>,
): TaskGen<ReadonlyArray<RawPath>, Workspace> {
  const { vault } = yield* Workspace
  const skipped = except.map((path) => `:(exclude,literal)${path}`)
  const paths = yield* rawFields(git(["ls-files", "-z", "--others", "--exclude-standard", "--", ...skipped]))
  const markers = paths.filter((path) => path.endsWith("/")).map((repository) => `${repository}${crypto.randomUUID()}`)
  if (markers.length === 0) return paths

  const empty = yield* vault.write("")
  yield* git(["update-index", "-z", "--index-info"], {
    input: rawInput(markers.map((path) => `100644 ${empty}\t${path}`)),
  })
  const all = yield* untracked(git, except)
  yield* git(["update-index", "-z", "--force-remove", "--stdin"], { input: rawInput(markers) })
  return all
})
