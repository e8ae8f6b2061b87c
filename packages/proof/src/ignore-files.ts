import { join, posix } from "node:path"
import { Effect, FileSystem } from "effect"
import { folderOf, isWithin } from "#toolchains"
import { type Change, type Entry, fields, line, type Task, Workspace } from "#workspace"

/** Whether this is an ignore file that now matches more of the base's files. Linters and runners skip what it matches. */
export const hidesBaseFiles: (change: Change, basePaths: ReadonlyArray<string>) => Task<boolean, Workspace> =
  Effect.fnUntraced(function* ({ path, raw, before, after }: Change, basePaths: ReadonlyArray<string>) {
    const folder = folderOf(path)
    const isIgnoreFile = [".gitignore", ".ignore"].includes(posix.basename(path))
    if (!isIgnoreFile || !basePaths.some((tracked) => tracked !== folder && isWithin(folder, tracked))) return false

    const fs = yield* FileSystem.FileSystem
    const { origin, vault } = yield* Workspace
    const scratch = yield* fs.makeTempDirectoryScoped({ directory: vault.path })
    const rules = join(scratch, "rules")
    const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: scratch }
    const input = Buffer.from(`${origin.base}:${folderOf(raw)}\n`, "latin1")
    const tree = yield* line(vault.git(["cat-file", "--batch-check=%(objectname)"], { input }))
    yield* vault.git(["read-tree", tree], { env })
    const matchedBy = Effect.fnUntraced(function* (entry: Entry | undefined) {
      yield* fs.writeFileString(rules, yield* vault.read(entry))
      return new Set(yield* fields(vault.git(["ls-files", "-z", "--cached", "--ignored", "-X", rules], { env })))
    })
    return !(yield* matchedBy(after)).isSubsetOf(yield* matchedBy(before))
  }, Effect.scoped)
