import { Context, type Effect, type FileSystem, type PlatformError, Schema } from "effect"
import type { ChildProcessSpawner } from "effect/process"

export type Environment = Readonly<Record<string, string>>

/** Where Theseus keeps its state, and the variables that it was started with. */
export class Machine extends Context.Service<Machine, { readonly home: string; readonly env: Environment }>()(
  "theseus/Machine",
) {}

export class MissionsError extends Schema.TaggedError<MissionsError>()("MissionsError", {
  /** An open set: `usage`, `config`, `repository`, `model`, `sandbox`, `not-found`, `forbidden`, `state`, `store`, `git`, `system`, `interrupted`. */
  kind: Schema.String,
  message: Schema.String,
}) {}

export const refuse = (kind: string, message: string): MissionsError => new MissionsError({ kind, message })

export type System = Machine | FileSystem.FileSystem | ChildProcessSpawner.ChildProcessSpawner

export type SystemError = MissionsError | PlatformError.PlatformError

/** Work on this machine's files and processes, as an Effect and as the generator that makes one. */
export type Task<A, R = never> = Effect.Effect<A, SystemError, System | R>
export type Steps<A, R = never> = Effect.fn.Return<A, SystemError, System | R>
