import { Schema } from "effect"
import { Event, Mission } from "./mission.js"

/** Enough to draw a mission of any length, and to follow it on from its last event. */
export class Outline extends Schema.Opaque<Outline>()(
  Schema.Struct({
    budget: Schema.NullOr(
      Schema.Struct({
        steps: Schema.Finite,
        tokens: Schema.Finite,
        millis: Schema.Finite,
        costUsd: Schema.NullOr(Schema.Finite),
      }),
    ),
    continued: Schema.Boolean,
    spending: Schema.Array(Mission.fields.usage).annotate({
      description: "Running totals since the budget was last fresh. A long mission's are thinned out",
    }),
    events: Schema.Array(Event),
  }).annotate({ identifier: "Outline" }),
) {}
