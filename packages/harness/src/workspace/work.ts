import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Steps, Task } from "../machine.js"
import { ignoreRulesOf } from "./base.js"
import { type Checkout, checkoutAt, createCheckout } from "./checkout.js"
import { type Git, line, nulSeparated, ownGit } from "./git.js"
import type { Executed } from "./process.js"
import { Workspace } from "./workspace.js"

/** The clone that the agent works in. */
export const workAt = (directory: string): Checkout => checkoutAt(join(directory, "work"))

/** Names the tree that setup left. It exists only while the clone is whole. */
const markerAt = (directory: string) => join(directory, "set-up")

/** `setUp` runs in the new clone. What it changes there is not the agent's work. */
export const createWork = Effect.fnUntraced(function* <A, R>(
  setUp: (work: Checkout) => Task<A, R>,
): Steps<A, Workspace | R> {
  const fs = yield* FileSystem.FileSystem
  const { spec, directory, vault } = yield* Workspace
  const work = workAt(directory)
  const marker = markerAt(directory)
  yield* fs.remove(marker, { force: true })
  yield* createCheckout(work, spec.base)
  // Taken before any command has run there. With it, a snapshot reads only the files that changed.
  yield* fs.copy(join(work.path, ".git/index"), join(vault.path, "work.index"), {
    overwrite: true,
    preserveTimestamps: true,
  })
  const result = yield* setUp(work)
  yield* fs.writeFileString(`${marker}.new`, spec.setup === null ? spec.base : (yield* snapshotFiles()).tree)
  yield* fs.rename(`${marker}.new`, marker)
  return result
})

export interface Snapshot {
  readonly tree: string
  /** New files that the agent's own git would add, and that the base's rules keep out. */
  readonly leftOut: ReadonlyArray<string>
}

/** The agent's work, or nothing before it has a clone. Its own commits, index and config play no part. */
export const snapshotWork = Effect.fnUntraced(function* (): Steps<Snapshot | undefined, Workspace> {
  const fs = yield* FileSystem.FileSystem
  const { spec, directory, vault } = yield* Workspace
  const marker = markerAt(directory)
  if (!(yield* fs.exists(marker))) return undefined
  const [setUp, { tree, leftOut }] = [yield* fs.readFileString(marker), yield* snapshotFiles()]
  if (setUp === spec.base) return { tree, leftOut }
  const touched = new Set((yield* vault.changes(setUp, tree)).map(({ path }) => path))
  const bySetup = (yield* vault.changes(spec.base, setUp)).filter(({ path }) => !touched.has(path))
  return {
    tree: yield* vault.amend(
      tree,
      bySetup.map(({ path, before }) => [path, before]),
    ),
    leftOut,
  }
})

const snapshotFiles = Effect.fnUntraced(function* () {
  const fs = yield* FileSystem.FileSystem
  const { spec, directory, vault } = yield* Workspace
  const index = join(yield* fs.makeTempDirectoryScoped({ directory: vault.path }), "index")
  yield* fs.copy(join(vault.path, "work.index"), index, { preserveTimestamps: true })
  const over = (folder: string) => ownGit(folder, { GIT_DIR: vault.path, GIT_WORK_TREE: ".", GIT_INDEX_FILE: index })
  const git = over(workAt(directory).path)

  // Git would look into a submodule by running itself there, under a configuration that the agent can write.
  yield* git(["add", "--update", "--", ...spec.submodules.map((path) => `:(exclude,literal)${path}`)])

  const others = (yield* untracked(git, [...spec.carried, ...spec.copied])).map((path) => `./${path}`)
  if (others.length === 0) return { tree: yield* line(git(["write-tree"])), leftOut: [] }
  const ask = ["check-ignore", "-z", "--no-index", "--stdin"]
  const ignored = new Set(yield* fromGit(over(ignoreRulesOf(vault))(ask, { input: toGit(others), accept: [0, 1] })))
  const added = others.filter((path) => !ignored.has(path))
  yield* git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { input: toGit(added) })
  const leftOut = [...ignored].map((path) => Buffer.from(path.slice(2), "latin1").toString())
  return { tree: yield* line(git(["write-tree"])), leftOut }
}, Effect.scoped)

/** New files, also in any repository that the agent started. Git enters one only if the index has a path in it. */
const untracked = Effect.fnUntraced(function* (
  git: Git,
  except: ReadonlyArray<string>,
): Steps<ReadonlyArray<string>, Workspace> {
  const { vault } = yield* Workspace
  const skipped = except.map((path) => `:(exclude,literal)${path}`)
  const paths = yield* fromGit(git(["ls-files", "-z", "--others", "--exclude-standard", "--", ...skipped]))
  const markers = paths.filter((path) => path.endsWith("/")).map((repository) => `${repository}${crypto.randomUUID()}`)
  if (markers.length === 0) return paths

  const empty = yield* vault.write("")
  yield* git(["update-index", "-z", "--index-info"], {
    input: toGit(markers.map((path) => `100644 ${empty}\t${path}`)),
  })
  const all = yield* untracked(git, except)
  yield* git(["update-index", "-z", "--force-remove", "--stdin"], { input: toGit(markers) })
  return all
})

// A file's name need not be UTF-8, so these pass its bytes through as they are.
const fromGit = (run: Task<Executed>) =>
  Effect.map(run, ({ bytes }) => Buffer.from(bytes).toString("latin1").split("\0").slice(0, -1))
const toGit = (paths: ReadonlyArray<string>) => Buffer.from(nulSeparated(paths), "latin1")
