import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Checkout } from "./checkout.js"
import { nameOf, ownGit, type Tree } from "./git.js"
import type { Task } from "./system.js"
import { foreignPaths, untracked } from "./work.js"
import { Workspace } from "./workspace.js"

/** The files in a checkout that `tree` lacks and that git would add. The checkout's own git has no say. */
export const newFilesIn: (checkout: Checkout, tree: Tree) => Task<ReadonlyArray<string>, Workspace> = Effect.fnUntraced(
  function* (checkout, tree) {
    const [fs, { origin, vault }] = [yield* FileSystem.FileSystem, yield* Workspace]
    const index = join(yield* fs.makeTempDirectoryScoped({ directory: vault.path }), "index")
    const git = ownGit(checkout.path, { GIT_DIR: vault.path, GIT_WORK_TREE: ".", GIT_INDEX_FILE: index })
    yield* git(["read-tree", tree])
    return (yield* untracked(git, foreignPaths(origin))).map(nameOf)
  },
  Effect.scoped,
)
