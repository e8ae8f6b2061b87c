import { join } from "node:path"
import { Context, Effect } from "effect"
import { Machine, type Steps, type System, type Task } from "../machine.js"
import type { Sandbox } from "../sandbox/sandbox.js"
import { openSandbox } from "../sandbox/sandboxes.js"
import type { Spec } from "../spec.js"
import { discardSpare } from "./spare.js"
import { tagged } from "./tag.js"
import { type Vault, vaultAt } from "./vault.js"

/** One mission's folder on disk, and the terms on which its commands run. */
export class Workspace extends Context.Service<
  Workspace,
  { readonly spec: Spec; readonly directory: string; readonly vault: Vault; readonly sandbox: Sandbox }
>()("theseus/Workspace") {}

export const missionFolder = (id: string): Task<string> => Machine.useSync(({ home }) => join(home, "missions", id))

export const vaultPath = (directory: string): string => join(directory, "git")

export const openWorkspace = Effect.fnUntraced(function* (directory: string, spec: Spec): Steps<Workspace["Service"]> {
  return { spec, directory, vault: vaultAt(vaultPath(directory)), sandbox: yield* openSandbox(spec.sandbox, directory) }
})

/** Provides the workspace to its owner's work, and tags every process that this starts, for `reclaim` to find. */
export const asOwnerOf =
  (workspace: Workspace["Service"]) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, Exclude<R, Workspace> | System> =>
    work.pipe(
      Effect.ensuring(discardSpare(workspace.directory)),
      Effect.provideService(Workspace, workspace),
      Effect.updateService(Machine, (machine) => ({ ...machine, env: tagged(machine.env, workspace.directory) })),
    )
