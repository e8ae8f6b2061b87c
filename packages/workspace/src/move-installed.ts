import { dirname, join } from "node:path"
import { Effect, FileSystem, type Scope } from "effect"
import { isWithin } from "#toolchains"
import { repoint } from "./carry.js"
import type { Checkout } from "./checkout.js"
import { fields, ownGit } from "./git.js"
import { isPlainPath } from "./plain-path.js"
import { removeTree } from "./process.js"
import type { Task, TaskGen } from "./system.js"
import { Workspace } from "./workspace.js"

/** Gives one checkout all that was installed or built in another: its ignored files, its layers and its home. */
export const moveInstalled: (from: Checkout, to: Checkout) => Task<void, Workspace> = Effect.fnUntraced(function* (
  from: Checkout,
  to: Checkout,
): TaskGen<void, Workspace | Scope.Scope> {
  const [fs, { origin, vault, sandbox }] = [yield* FileSystem.FileSystem, yield* Workspace]
  const replace = (source: string, target: string) =>
    removeTree(target).pipe(
      Effect.andThen(fs.makeDirectory(dirname(target), { recursive: true })),
      Effect.andThen(fs.rename(source, target)),
    )

  // The checkout's own git directory was open to its commands, so the vault's is used.
  const index = join(yield* fs.makeTempDirectoryScoped({ directory: vault.path }), "index")
  const git = ownGit(from.path, { GIT_DIR: vault.path, GIT_WORK_TREE: ".", GIT_INDEX_FILE: index })
  yield* git(["read-tree", origin.base])
  const ignored = yield* fields(git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]))
  const paths = ignored.map((path) => path.replace(/\/$/, ""))
  for (const path of paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)))) {
    if (origin.copied.includes(path) || !(yield* isPlainPath(to.path, dirname(path)))) continue
    yield* replace(join(from.path, path), join(to.path, path))
    if (!sandbox.relocates && (yield* isPlainPath(to.path, path)))
      yield* repoint(join(to.path, path), from.path, to.path)
  }
  for (const name of ["layers", "home"]) {
    if (yield* fs.exists(join(from.state, name))) yield* replace(join(from.state, name), join(to.state, name))
  }
}, Effect.scoped)
