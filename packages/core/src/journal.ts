import { Context, type Effect } from "effect"
import type { CapsuleEvent, DataOf, EventType } from "./events.js"

/**
 * The running mission's Capsule, as a step or a tool sees it. The runners provide it.
 * A storage failure is not a step's to handle: it ends the run, which then fails with the `CapsuleError`.
 */
export interface Journal {
  readonly missionId: string
  readonly thread: string
  /** Returns once the event is on disk. */
  record<T extends EventType>(type: T, data: DataOf<T>): Effect.Effect<void>
  /** The mission's events of one type, from every thread and every earlier run. */
  recall<T extends EventType>(type: T): Effect.Effect<ReadonlyArray<CapsuleEvent<T>>>
  /** Shows live text to watchers, without storing it. */
  show(text: string): Effect.Effect<void>
  putArtifact(content: Uint8Array): Effect.Effect<string>
  getArtifact(id: string): Effect.Effect<Uint8Array>
}

export const Journal: Context.Service<Journal, Journal> = Context.Service("theseus/Journal")
