import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { Context, Effect, type FileSystem, type PlatformError, Predicate, Record, Schema } from "effect"
import type { ChildProcessSpawner } from "effect/process"

export type Environment = Readonly<Record<string, string>>

/** Where Theseus keeps its state, and the variables that it was started with. */
export class Machine extends Context.Service<Machine, { readonly home: string; readonly env: Environment }>()(
  "theseus/Machine",
) {}

export class WorkspaceError extends Schema.TaggedError<WorkspaceError>()("WorkspaceError", {
  /** `missing` is a program that is not on PATH. */
  kind: Schema.Literals(["usage", "repository", "sandbox", "git", "system", "missing", "state"]),
  message: Schema.String,
}) {}

export const fault = (kind: WorkspaceError["kind"], message: string): WorkspaceError =>
  new WorkspaceError({ kind, message })

export type System = Machine | FileSystem.FileSystem | ChildProcessSpawner.ChildProcessSpawner

export type SystemError = WorkspaceError | PlatformError.PlatformError

/** Work on this machine's files and processes, as an Effect and as the generator that makes one. */
export type Task<A, R = never> = Effect.Effect<A, SystemError, System | R>
export type TaskGen<A, R = never> = Effect.fn.Return<A, SystemError, System | R>

/** By default, the process's own variables, and THESEUS_HOME or ~/.theseus. */
export const machineOf = (options: {
  readonly env?: Partial<Environment>
  readonly home?: string
}): Machine["Service"] => {
  const env = Record.filter(options.env ?? process.env, Predicate.isString)
  return { env, home: resolve(options.home ?? (env.THESEUS_HOME || join(env.HOME ?? homedir(), ".theseus"))) }
}

/** For `node:fs`, where `FileSystem` cannot do the job. */
export const onFiles = <A>(work: () => A): Task<A> =>
  Effect.try({ try: work, catch: (cause) => fault("system", cause instanceof Error ? cause.message : String(cause)) })
