import { Schema } from "effect"

/** Weakest first. */
export const evidenceLevels = ["none", "preserved", "judged", "tested", "checked"] as const

export type Evidence = (typeof evidenceLevels)[number]

export const Evidence: Schema.Literals<typeof evidenceLevels> = Schema.Literals(evidenceLevels)

/** A done criterion, as it is frozen when the mission opens. */
export class Criterion extends Schema.Opaque<Criterion>()(
  Schema.Struct({ name: Schema.String, kind: Schema.String }),
) {}

export type Outcome = "pass" | "fail" | "flaky"

export const Outcome: Schema.Codec<Outcome> = Schema.Literals(["pass", "fail", "flaky"])

/** An outcome is `null` where the criterion has not been run. */
export class CriterionResult extends Schema.Opaque<CriterionResult>()(
  Schema.Struct({
    ...Criterion.fields,
    before: Schema.NullOr(Outcome),
    after: Schema.NullOr(Outcome),
    detail: Schema.String,
  }),
) {}

export class Reason extends Schema.Opaque<Reason>()(Schema.Struct({ kind: Schema.String, message: Schema.String })) {}

export class Verdict extends Schema.Opaque<Verdict>()(
  Schema.Struct({
    status: Schema.Literals(["done", "failed", "unverified", "cancelled"]),
    evidence: Evidence,
    /** `null` only for `done`. */
    reason: Schema.NullOr(Reason),
    criteria: Schema.Array(CriterionResult),
    /** What a person should know before relying on it, such as what the evidence does not prove. */
    notes: Schema.optionalKey(Schema.Array(Schema.String)),
    /** What the agent may be told about a verdict that it could improve on. */
    feedback: Schema.optionalKey(Schema.String),
    /** Sends the agent back to work with this message, in the same conversation. */
    retry: Schema.optionalKey(Schema.String),
  }),
) {}

/** What became of a mission once it had ended. It changes no verdict. */
export type Review = "accepted" | "applied" | "dismissed" | "superseded"
export const Review: Schema.Codec<Review> = Schema.Literals(["accepted", "applied", "dismissed", "superseded"])

export const isAtLeast = (evidence: Evidence, required: Evidence): boolean =>
  evidenceLevels.slice(0, evidenceLevels.indexOf(evidence) + 1).includes(required)

const meaning: Record<Evidence, string> = {
  none: "nothing shows that the goal was met",
  preserved: "the checks passed before the work too, so they show only that it broke nothing they cover",
  judged: "a second model found the criteria met, which is an opinion and not a test",
  tested: "the change does what its own tests say, which does not show that it meets the goal",
  checked: "a check went from failing to passing, which proves only what that check covers",
}

/** The verdict on criteria that have all been run. `evidence` is what they show if every one passes. */
export const decide = (criteria: ReadonlyArray<CriterionResult>, evidence: Evidence, required: Evidence): Verdict => {
  const failing = criteria.filter(({ after }) => after !== "pass")
  if (failing.length > 0) {
    const details = failing.map(({ name, detail }) => `Still failing: ${name}\n${detail}`.trim())
    return {
      status: "failed",
      evidence: "none",
      reason: { kind: "criteria", message: `Still failing: ${failing.map(({ name }) => name).join(", ")}` },
      criteria,
      feedback: `The done criteria were run on your work, and it is not done.\n\n${details.join("\n\n")}`,
    }
  }
  const note = `Evidence is "${evidence}": ${meaning[evidence]}.`
  if (isAtLeast(evidence, required)) return { status: "done", evidence, reason: null, criteria, notes: [note] }
  const message = `${note} This mission requires "${required}".`
  return { status: "unverified", evidence, reason: { kind: "evidence", message }, criteria }
}
