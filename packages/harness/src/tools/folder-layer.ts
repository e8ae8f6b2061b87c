import { resolve } from "node:path"
import * as BunServices from "@effect/platform-bun/BunServices"
import { Context, Effect, FileSystem, Layer } from "effect"
import {
  emptyTree,
  findSandbox,
  Machine,
  machineOf,
  openSandbox,
  scratchFolder,
  vaultIn,
  WorkingCopy,
  Workspace,
} from "#workspace"
import { asMissionsError, type MissionsError, refuse } from "../errors.js"
import type { ToolServices } from "./built-in.js"

export interface FolderOptions {
  /** The tools change its files in place, and reach nothing outside it. It need not be a repository. */
  readonly path: string
  /** By default the shell is sandboxed, with no network. */
  readonly sandbox?: "required" | "off"
  readonly network?: boolean
  readonly env?: Readonly<Record<string, string | undefined>>
}

/** What `fileTools` and `shellTool` need, outside a mission on a repository. */
export const folderLayer = (options: FolderOptions): Layer.Layer<ToolServices, MissionsError> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const root = yield* Effect.mapError(fs.realPath(resolve(options.path)), () =>
      refuse("usage", `${options.path} does not exist.`),
    )
    if ((yield* fs.stat(root)).type !== "Directory") return yield* refuse("usage", `${options.path} is not a folder.`)
    const directory = yield* scratchFolder()
    const sandbox = yield* openSandbox(options.sandbox === "off" ? "off" : yield* findSandbox, directory)
    // There is no base, so the vault holds an empty one.
    const vault = vaultIn(directory)
    yield* vault.git(["init", "--quiet", "--bare", "--template="])
    const base = yield* vault.commit(yield* emptyTree(vault), null, "Nothing")
    const nothing = { carried: [], copied: [], submodules: [], hidden: [] }
    const origin = { ...nothing, root, folder: "", base, network: options.network ?? false, timeoutMillis: 600_000 }
    const workspace = Context.make(Workspace, { origin, directory, vault, sandbox })
    return Context.add(workspace, WorkingCopy, { path: root, state: directory, inPlace: true })
  }).pipe(
    Effect.mapError(asMissionsError),
    Layer.effectContext,
    Layer.provideMerge([Layer.succeed(Machine, machineOf(options)), BunServices.layer]),
  )
