import type { Schema } from "effect"
import type { Budget, Usage } from "./budget.js"
import type { Envelope } from "./commands.js"
import type { DispatchParked } from "./halt.js"
import type { ModelRetry, Reply, ToolCall } from "./llm-provider.js"
import type { Presentation } from "./tool.js"
import type { Criterion, Evidence, Outcome, Verdict } from "./verdict.js"

/** The events that core writes. Layers add their own, and readers skip the types that they don't know. */
export interface EventData {
  "mission.open": {
    readonly goal: string
    readonly criteria: ReadonlyArray<Criterion>
    readonly require: Evidence
    readonly budget: Budget
    readonly spec: Schema.Json
  }
  /** An owner began or resumed the work. */
  "mission.start": Record<string, never>
  /** What the mission's `open` step returned. */
  "mission.baseline": { readonly opened: unknown }
  "mission.command": Envelope
  "mission.wait": Pick<DispatchParked, "kind" | "message" | "subject" | "until">
  /** The machine slept this long, which is not running time. */
  "mission.sleep": { readonly millis: number }
  "mission.verdict": Verdict
  /** `closed` is what the mission's `close` step returned. */
  "mission.close": Pick<Verdict, "status" | "evidence" | "reason"> & { readonly closed: unknown }
  "criterion.result": Criterion & {
    readonly phase: "before" | "after"
    readonly outcome: Outcome
    readonly detail: string
  }
  /** Recorded on the calling thread, when a tool call starts a dispatch of its own. */
  "dispatch.open": { readonly callId: string; readonly thread: string }
  "dispatch.answer": { readonly text: string }
  /** `steer` is the id of the command that this message delivers. */
  "message.user": { readonly text: string; readonly steer?: number }
  "model.reply": Reply
  "model.retry": ModelRetry
  /** Spent by an engine that asks its model itself. */
  "model.usage": Usage
  "tool.call": ToolCall
  "tool.result": Pick<ToolCall, "id" | "name"> & Presentation
}

export type EventType = `${string}.${string}`

export type DataOf<T extends EventType> = T extends keyof EventData ? EventData[T] : unknown

export interface EventDraft<T extends EventType = EventType> {
  /** `main`, or the name of a judge or a delegate. */
  readonly thread: string
  readonly type: T
  readonly data: DataOf<T>
}

export interface CapsuleEvent<T extends EventType = EventType> extends EventDraft<T> {
  readonly missionId: string
  /** Counts from 1, with no gaps. */
  readonly seq: number
  /** ISO 8601, in UTC. */
  readonly at: string
  readonly hash: string
}

export type CoreEvent = { [T in keyof EventData]: CapsuleEvent<T> }[keyof EventData]

/** Lets a `switch` on the type narrow the data. Its `default` case takes every other event. */
export const known = (event: CapsuleEvent): CoreEvent => event as CoreEvent

export const draft = <T extends EventType>(type: T, data: DataOf<T>, thread = "main"): EventDraft => ({
  thread,
  type,
  data,
})
