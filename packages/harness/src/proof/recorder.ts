import { Context, Effect } from "effect"
import type { Journal } from "theseus-missions"

/** Where the proof says what it is doing: the Journal in a mission, and the caller outside one. */
export class Recorder extends Context.Service<Recorder, Pick<Journal, "record">>()("theseus/Recorder") {}

/** Which tree the commands are run on, and why. */
export type Stage = "base" | "work" | "delivered" | "put-back" | "confirm" | "new-tests" | "merged"

/** The events that the harness adds to core's. */
export interface ProofEvents {
  "proof.command": { readonly stage: Stage; readonly command: string }
  "proof.note": { readonly text: string }
  /** The tree that the next verdict is about. */
  "proof.tree": { readonly tree: string }
  "proof.findings": Findings
}

/** What the work did to the tests. */
export interface Findings {
  readonly testsAdded: ReadonlyArray<string>
  readonly testsRemoved: ReadonlyArray<string>
  /** Set when the work changed what measures it. `tests` are the base's that then fail or are gone. */
  readonly yardstick: {
    readonly files: ReadonlyArray<string>
    readonly tests: ReadonlyArray<string>
    readonly diff: string
  } | null
}

export const noFindings: Findings = { testsAdded: [], testsRemoved: [], yardstick: null }

export const record = <T extends keyof ProofEvents>(
  type: T,
  data: ProofEvents[T],
): Effect.Effect<void, never, Recorder> =>
  Effect.flatMap(Recorder, (recorder) => recorder.record<`${string}.${string}`>(type, data))
