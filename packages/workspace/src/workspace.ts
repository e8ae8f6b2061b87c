import { Context, Effect } from "effect"
import type { Base } from "./base.js"
import type { Commit } from "./git.js"
import type { Ignored, Repository } from "./repository.js"
import type { Sandbox } from "./sandbox/sandbox.js"
import { discardSpare } from "./spare.js"
import type { Surroundings } from "./surroundings.js"
import { Machine, type System } from "./system.js"
import { tagged } from "./tag.js"
import type { Vault } from "./vault.js"
/** The user's repository, as every checkout gets it. Paths are from its root, but for `hidden`. */
export interface Origin
  extends Repository,
    Surroundings,
    Pick<Ignored, "carried" | "copied" | "withheld" | "companions">,
    Pick<Base, "base" | "submodules" | "largeFiles"> {
  /** The commit of work that was there already. */
  readonly given?: Commit | undefined
  /** Whether commands have the network. */
  readonly network: boolean
  /** Files that a command sees only if it is let. */
  readonly hidden: ReadonlyArray<string>
  /** Variables that no command gets, besides those that look like a credential. */
  readonly secretVariables?: ReadonlyArray<string>
  /** For one command. */
  readonly timeoutMillis: number
}

/** A folder on disk for a vault and its checkouts, and the terms on which commands run there. */
export class Workspace extends Context.Service<
  Workspace,
  { readonly origin: Origin; readonly directory: string; readonly vault: Vault; readonly sandbox: Sandbox }
>()("theseus/Workspace") {}

/** Tags every process that the work starts, for `reclaim` to find. */
export const taggedFor =
  (directory: string) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Machine> =>
    Effect.updateService(work, Machine, (machine) => ({ ...machine, env: tagged(machine.env, directory) }))

/** Provides the workspace to its owner's work. */
export const asOwnerOf =
  (workspace: Workspace["Service"]) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, Exclude<R, Workspace> | System> =>
    work.pipe(
      Effect.ensuring(discardSpare(workspace.directory)),
      Effect.provideService(Workspace, workspace),
      taggedFor(workspace.directory),
    )
