import { Schema } from "effect"

/** In characters. */
const longestMessage = 100_000

const text = Schema.String.check(
  Schema.isPattern(/\S/, { message: "The text is empty." }),
  Schema.isMaxLength(longestMessage, { message: `The text is longer than ${longestMessage} characters.` }),
)

/** Names what is being decided. Without it, the decision is for whatever the mission waits on when it is sent. */
const subject = Schema.optionalKey(Schema.String)

/** What a person can tell a mission. `continue` reopens one that has ended, with fresh budget. */
export type Command =
  | { readonly type: "pause" | "resume" | "cancel" }
  | { readonly type: "steer"; readonly text: string }
  | { readonly type: "continue"; readonly text?: string }
  | Decision

export type Decision =
  | { readonly type: "approve" | "deny"; readonly subject?: string }
  | { readonly type: "answer"; readonly text: string; readonly subject?: string }

export const Command: Schema.Codec<Command> = Schema.Union([
  Schema.Struct({ type: Schema.Literals(["pause", "resume", "cancel"]) }),
  Schema.Struct({ type: Schema.Literal("steer"), text }),
  Schema.Struct({ type: Schema.Literal("continue"), text: Schema.optionalKey(text) }),
  Schema.Struct({ type: Schema.Literals(["approve", "deny"]), subject }),
  Schema.Struct({ type: Schema.Literal("answer"), text, subject }),
])

export const isDecision = (command: Command): command is Decision =>
  command.type === "approve" || command.type === "deny" || command.type === "answer"

/** Ids rise in the order in which the commands arrived. */
export class Envelope extends Schema.Opaque<Envelope>()(Schema.Struct({ id: Schema.Int, command: Command })) {}
