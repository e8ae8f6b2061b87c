import { Schema } from "effect"

/** The work must wait, usually for a person. The mission stays open and a later run goes on from here. */
export class DispatchParked extends Schema.TaggedError<DispatchParked>()("DispatchParked", {
  kind: Schema.String,
  message: Schema.String,
  /** For an approval or a question: the name of the decision that is wanted. */
  subject: Schema.optional(Schema.String),
  /** For a wait that ends by itself: when, in ISO 8601. */
  until: Schema.optional(Schema.String),
  /** For bad luck that may pass at any time. The runner sets `until`, and later with each wait in a row. */
  backoff: Schema.optional(Schema.Boolean),
}) {}

/** The work cannot go on. The mission ends `failed` with this reason, or `cancelled` when that is the kind. */
export class DispatchStopped extends Schema.TaggedError<DispatchStopped>()("DispatchStopped", {
  kind: Schema.String,
  message: Schema.String,
}) {}

/** Any step or tool may fail with one of these. The model never sees it. */
export type Halt = DispatchParked | DispatchStopped

export const isHalt = (error: unknown): error is Halt =>
  error instanceof DispatchParked || error instanceof DispatchStopped
