import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Steps, Task } from "../machine.js"
import { isWithin } from "../paths.js"
import { ignoreRulesOf } from "./base.js"
import { type Checkout, checkoutAt, createCheckout } from "./checkout.js"
import { fields, line, nulSeparated, ownGit } from "./git.js"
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
  yield* fs.writeFileString(`${marker}.new`, spec.setup === null ? spec.base : yield* snapshotFiles())
  yield* fs.rename(`${marker}.new`, marker)
  return result
})

/** The tree of the agent's work, or nothing before it has a clone. Its own commits, index and config play no part. */
export const snapshotWork = Effect.fnUntraced(function* (): Steps<string | undefined, Workspace> {
  const fs = yield* FileSystem.FileSystem
  const { spec, directory, vault } = yield* Workspace
  const marker = markerAt(directory)
  if (!(yield* fs.exists(marker))) return undefined
  const [setUp, tree] = [yield* fs.readFileString(marker), yield* snapshotFiles()]
  if (setUp === spec.base) return tree
  const touched = new Set((yield* vault.changes(setUp, tree)).map(({ path }) => path))
  const bySetup = (yield* vault.changes(spec.base, setUp)).filter(({ path }) => !touched.has(path))
  return yield* vault.amend(
    tree,
    bySetup.map(({ path, before }) => [path, before]),
  )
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

  const brought = [...spec.carried, ...spec.copied]
  const others = (yield* fields(git(["ls-files", "-z", "--others", "--exclude-standard"]))).filter(
    (path) => !path.endsWith("/") && !brought.some((other) => isWithin(other, path)),
  )
  if (others.length > 0) {
    const input = nulSeparated(others.map((path) => `./${path}`))
    const ask = over(ignoreRulesOf(vault))(["check-ignore", "-z", "--no-index", "--stdin"], { input, accept: [0, 1] })
    const ignored = new Set(yield* fields(ask))
    const added = others.filter((path) => !ignored.has(`./${path}`))
    yield* git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], { input: nulSeparated(added) })
  }
  return yield* line(git(["write-tree"]))
}, Effect.scoped)
