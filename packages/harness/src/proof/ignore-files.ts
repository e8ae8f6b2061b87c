import { join, posix } from "node:path"
import { Effect, FileSystem } from "effect"
import { folderOf } from "../languages/paths.js"
import type { Task } from "../machine.js"
import { isWithin } from "../paths.js"
import { fields } from "../workspace/git.js"
import type { Change, Entry } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"

/** Whether this is an ignore file that now matches more of the base's files. Linters and runners skip what it matches. */
export const hidesBaseFiles: (change: Change, basePaths: ReadonlyArray<string>) => Task<boolean, Workspace> =
  Effect.fnUntraced(function* ({ path, before, after }: Change, basePaths: ReadonlyArray<string>) {
    const folder = folderOf(path)
    const isIgnoreFile = [".gitignore", ".ignore"].includes(posix.basename(path))
    if (!isIgnoreFile || !basePaths.some((tracked) => tracked !== folder && isWithin(folder, tracked))) return false

    const fs = yield* FileSystem.FileSystem
    const { spec, vault } = yield* Workspace
    const scratch = yield* fs.makeTempDirectoryScoped({ directory: vault.path })
    const rules = join(scratch, "rules")
    const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: scratch }
    yield* vault.git(["read-tree", `${spec.base}:${folder}`], { env })
    const matchedBy = Effect.fnUntraced(function* (entry: Entry | undefined) {
      yield* fs.writeFileString(rules, yield* vault.read(entry))
      return new Set(yield* fields(vault.git(["ls-files", "-z", "--cached", "--ignored", "-X", rules], { env })))
    })
    return !(yield* matchedBy(after)).isSubsetOf(yield* matchedBy(before))
  }, Effect.scoped)
