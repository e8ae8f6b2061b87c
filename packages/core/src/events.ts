import { Schema, Struct } from "effect"
import { Budget, Usage } from "./budget.js"
import { Envelope } from "./commands.js"
import { ModelRetry, Reply, ToolCall } from "./llm-provider.js"
import { Criterion, Evidence, Outcome, Reason, Review, Verdict } from "./verdict.js"

const text = Schema.String

/** The events that core writes. Layers add their own, and readers skip the types that they don't know. */
export const coreEvents = {
  "mission.open": Schema.Struct({
    goal: text,
    criteria: Schema.Array(Criterion),
    require: Evidence,
    budget: Budget,
    spec: Schema.Json,
  }),
  /** An owner began or resumed the work. */
  "mission.start": Schema.Struct({}),
  /** What the mission's `open` step returned. */
  "mission.baseline": Schema.Struct({ opened: Schema.optionalKey(Schema.Unknown) }),
  "mission.command": Envelope,
  "mission.wait": Schema.Struct({ ...Reason.fields, subject: Schema.optional(text), until: Schema.optional(text) }),
  /** This long was not running time: the machine slept, the process was stopped, or the model was out of service. */
  "mission.sleep": Schema.Struct({ millis: Schema.Finite }),
  "mission.verdict": Verdict,
  /** `closed` is what the mission's `close` step returned. */
  "mission.close": Schema.Struct({
    ...Struct.pick(Verdict.fields, ["status", "evidence", "reason"]),
    closed: Schema.Unknown,
  }),
  /** What became of an ended mission. `null` takes the last one back. It repeats the status, for the stores' index. `by` is a mission that follows it. */
  "mission.review": Schema.Struct({
    review: Schema.NullOr(Review),
    status: Verdict.fields.status,
    by: Schema.optional(text),
  }),
  "criterion.result": Schema.Struct({
    ...Criterion.fields,
    phase: Schema.Literals(["before", "after"]),
    outcome: Outcome,
    detail: text,
    /** What a passing check printed. A failing one's is in `detail`. */
    output: Schema.optionalKey(text),
  }),
  /** Recorded on the calling thread, when a tool call starts a dispatch of its own. */
  "dispatch.open": Schema.Struct({ callId: text, thread: text }),
  "dispatch.answer": Schema.Struct({ text }),
  /** `steer` is the id of the command that this message delivers. */
  "message.user": Schema.Struct({ text, steer: Schema.optionalKey(Schema.Int) }),
  /** It is `apart` on a thread that has a step limit of its own. */
  "model.reply": Schema.Struct({ ...Reply.fields, apart: Schema.optionalKey(Schema.Literal(true)) }),
  "model.retry": ModelRetry,
  /** Spent by an engine that asks its model itself. */
  "model.usage": Usage,
  "tool.call": ToolCall,
  "tool.result": Schema.Struct({
    id: text,
    name: text,
    text,
    isError: Schema.Boolean,
    structured: Schema.optionalKey(Schema.Unknown),
  }),
} as const

export type EventData = { readonly [T in keyof typeof coreEvents]: (typeof coreEvents)[T]["Type"] }

export type EventType = `${string}.${string}`

export type DataOf<T extends EventType> = T extends keyof EventData ? EventData[T] : unknown

export interface EventDraft<T extends EventType = EventType> {
  /** `main`, or the name of a reviewer or a delegate. */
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

/** Lets a `switch` on the type narrow the data, which `readEvents` has checked. Its `default` case takes every other event. */
export const known = (event: CapsuleEvent): CoreEvent => event as CoreEvent

export const draft = <T extends EventType>(type: T, data: DataOf<T>, thread = "main"): EventDraft => ({
  thread,
  type,
  data,
})

/** The data of the events of one type, which a layer has added. An event that does not fit the schema is a defect. */
export const dataIn = <A>(
  events: ReadonlyArray<CapsuleEvent>,
  type: EventType,
  schema: Schema.Codec<A, unknown>,
): Array<A> => events.flatMap((event) => (event.type === type ? [Schema.decodeUnknownSync(schema)(event.data)] : []))
