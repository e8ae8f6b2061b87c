import { Schema } from "effect"
/** It becomes a file's name, so it has no dot and no slash. */
export const RuleName: Schema.String = Schema.String.check(
  Schema.isPattern(/^(?!readme$)[a-z0-9][a-z0-9-]{0,59}$/, {
    message: "Use up to 60 lower-case letters, digits and dashes, as in no-console",
  }),
)

/** A rule that an agent proposed, and that no person has yet decided on. */
export class Draft extends Schema.Opaque<Draft>()(
  Schema.Struct({
    name: RuleName,
    folder: Schema.String,
    description: Schema.String,
    paths: Schema.Array(Schema.String),
    check: Schema.NullOr(Schema.String),
    body: Schema.String,
    mission: Schema.NullOr(Schema.String),
    proposedAt: Schema.String,
  }),
) {}

/** The events that rules add to a Capsule. A citation is the agent's claim, which nothing has checked. */
export const ruleEvents = {
  "rule.load": Schema.Struct({ names: Schema.Array(Schema.String) }),
  "rule.cite": Schema.Struct({ name: Schema.String, how: Schema.String }),
  "rule.draft": Draft,
} as const

export type RuleEvents = { readonly [T in keyof typeof ruleEvents]: (typeof ruleEvents)[T]["Type"] }
