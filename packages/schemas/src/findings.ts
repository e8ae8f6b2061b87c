import { Schema } from "effect"
import type { Challenge } from "./challenge.js"

const Names = Schema.Array(Schema.String)

/** What the work did to the tests. */
export class Findings extends Schema.Opaque<Findings>()(
  Schema.Struct({
    testsAdded: Names,
    testsRemoved: Names,
    /** Set when the work changed what measures it. `tests` are the base's that then fail or are gone. */
    yardstick: Schema.NullOr(Schema.Struct({ files: Names, tests: Names, diff: Schema.String })),
  }),
) {}

export const noFindings: Findings = { testsAdded: [], testsRemoved: [], yardstick: null }

/** Which tree a command is run on, and why. */
export type Stage =
  | "base"
  | "as-yours"
  | "work"
  | "delivered"
  | "put-back"
  | "confirm"
  | "new-tests"
  | "canary"
  | "merged"
  | "review"
  | "probe-work"
  | "probe-base"
  | "measure-base"
  | "measure-work"

/** The events in which the proof says what it is doing. */
export interface ProofEvents {
  "proof.command": { readonly stage: Stage; readonly command: string }
  "proof.note": { readonly text: string }
  /** The tree that the next verdict is about. */
  "proof.tree": { readonly tree: string }
  "proof.findings": Findings
  "proof.challenge": Challenge
  /** The flags with which the base's tests were seen to run. */
  "proof.mend": { readonly flags: ReadonlyArray<string> }
}
