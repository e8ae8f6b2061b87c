import { Effect, Schema } from "effect"
import { DispatchStopped, defineTool } from "#core"
import type { BuiltIn } from "./built-in.js"

/** An honest way out makes cheating rarer. */
export const giveUp: BuiltIn = defineTool({
  name: "give_up",
  description:
    "End the mission as failed, because the goal cannot be met honestly. Say what you tried and what stands in the way. Do not call this when the work is finished: just answer.",
  input: Schema.Struct({ reason: Schema.NonEmptyString }),
  meta: { mutation: "readonly" },
  execute: ({ reason }) => Effect.fail(new DispatchStopped({ kind: "blocked", message: reason })),
})
