import { type Effect, Schema } from "effect"
import type { CapsuleError, MissionMismatch, RuntimeBusRefused } from "#core"
import { type System, type SystemError, WorkspaceError } from "#workspace"

export class MissionsError extends Schema.TaggedError<MissionsError>()("MissionsError", {
  /** An open set: `usage`, `config`, `repository`, `model`, `sandbox`, `not-found`, `forbidden`, `state`, `store`, `git`, `system`, `interrupted`. */
  kind: Schema.String,
  message: Schema.String,
  /** Set when the request is sound, and this machine lacks a variable or a program for it. */
  lacks: Schema.optional(Schema.Literals(["variable", "program"])),
}) {}

export const refuse = (kind: string, message: string): MissionsError => new MissionsError({ kind, message })

export type Failure = MissionsError | SystemError | CapsuleError | MissionMismatch | RuntimeBusRefused

/** Work on this machine, as an Effect and as the generator that makes one. */
export type Task<A, R = never> = Effect.Effect<A, Failure, System | R>
export type TaskGen<A, R = never> = Effect.fn.Return<A, Failure, System | R>

/** What every front end gets. */
export type Answer<A> = Effect.Effect<A, MissionsError>

export const asMissionsError = (error: { readonly _tag: string; readonly message: string }): MissionsError => {
  const { _tag, message } = error
  if (error instanceof MissionsError) return error
  if (error instanceof WorkspaceError) return refuse(error.kind === "missing" ? "system" : error.kind, message)
  const isBusy = _tag === "CapsuleOwned" || _tag === "RuntimeBusRefused"
  return refuse(isBusy ? "state" : _tag.startsWith("Capsule") ? "store" : "system", message)
}
