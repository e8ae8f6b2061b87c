import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Stage } from "#schemas"
import { Toolchains } from "#toolchains"
import {
  type Amendment,
  cleanCheckout,
  exec,
  fetchedAt,
  fields,
  isOnline,
  runIn,
  type Task,
  type TaskGen,
  type Tree,
  Workspace,
} from "#workspace"
import { obstacleIn } from "./grading/obstacles.js"
import { type Recorder, record } from "./recorder.js"

/**
 * Downloads the packages that a tree needs and the user's home lacks, for every checkout of the workspace. Says whether
 * any came. It is run with the base's tooling, since a build file is a program and this has the network.
 */
export const fetchMissing: (tree: Tree, stage: Stage) => Task<boolean, Workspace | Recorder> = Effect.fnUntraced(
  function* (tree, stage) {
    const [fs, workspace, { languages }] = [yield* FileSystem.FileSystem, yield* Workspace, yield* Toolchains]
    if (isOnline(workspace)) return false
    const [tooled, fetched] = [yield* withBaseTooling(tree), fetchedAt(workspace.directory)]
    const files = yield* workspace.vault.files(tooled)
    const fetches = languages.flatMap(({ fetch }) => fetch?.(workspace.origin.folder, files) ?? [])
    if (fetches.length === 0 || (yield* fs.exists(join(fetched, tooled)))) return false

    yield* fs.makeDirectory(join(fetched, "layers"), { recursive: true })
    const count = Effect.map(
      fields(exec("find", [join(fetched, "layers"), "-type", "f", "-print0"], { accept: "any" })),
      ({ length }) => length,
    )
    const [before, checkout] = [yield* count, yield* cleanCheckout(tooled, true)]
    for (const { command, folder } of fetches) {
      yield* record("proof.command", { stage, command })
      const { code, output } = yield* runIn(checkout, command, {
        bytes: 8000,
        folder,
        network: true,
        purpose: "fetches",
        layers: [fetched],
      })
      // With no network at all, it may do better later.
      if (code !== 0 && obstacleIn(output) === "download") return (yield* count) > before
    }
    yield* fs.writeFileString(join(fetched, tooled), "")
    return (yield* count) > before
  },
  Effect.scoped,
)

/** The tree's source and dependencies, and the base's build and configuration. */
export const withBaseTooling = Effect.fnUntraced(function* (tree: Tree): TaskGen<Tree, Workspace> {
  const [{ origin, vault }, { kindOf }] = [yield* Workspace, yield* Toolchains]
  const entries: Array<Amendment> = []
  for (const change of yield* vault.changes(origin.base, tree)) {
    const { configuration, mixed } = kindOf(change.path, origin.folder)
    const { before, after } = change
    if (mixed?.holds === "configuration" && before && after) {
      const text = yield* mixed.graft(yield* vault.read(after), yield* vault.read(before))
      entries.push([change, { ...before, id: yield* vault.write(text) }])
    } else if (configuration || kindOf(change.path, origin.folder).build) entries.push([change, before])
  }
  return yield* vault.amend(tree, entries)
})
