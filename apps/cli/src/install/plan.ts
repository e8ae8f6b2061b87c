import { Effect } from "effect"
import type { Answer, MissionsError } from "#harness"

/**
 * What a step finds. `stale` is Theseus's own and out of date, `conflict` is the user's and is never touched, and
 * `unavailable` does not apply on this machine.
 */
export interface Finding {
  readonly state: "present" | "absent" | "stale" | "conflict" | "unavailable"
  readonly detail: string
}

/** One thing that an install consists of. `apply` and `undo` can be killed at any point and run again. */
export interface SetupStep {
  readonly name: string
  /** Changes nothing. */
  readonly look: Answer<Finding>
  readonly apply: Answer<void>
  readonly undo: Answer<void>
  /** An entry that is left alone would break without it, so after a conflict it is not undone. */
  readonly isReliedOn?: boolean
}

export type Direction = "apply" | "undo"

export interface Outcome {
  readonly step: string
  /** `planned` is a change that has not been made. */
  readonly result: "planned" | "changed" | "satisfied" | "conflict" | "skipped" | "failed"
  readonly detail: string
}

const results: Record<Finding["state"], Record<Direction, Outcome["result"]>> = {
  present: { apply: "satisfied", undo: "planned" },
  absent: { apply: "planned", undo: "satisfied" },
  stale: { apply: "planned", undo: "planned" },
  conflict: { apply: "conflict", undo: "conflict" },
  unavailable: { apply: "skipped", undo: "skipped" },
}

const orFailed = ({ name }: SetupStep) =>
  Effect.catch(({ message }: MissionsError) =>
    Effect.succeed<Outcome>({ step: name, result: "failed", detail: message }),
  )

const foresee = (step: SetupStep, direction: Direction, earlier: ReadonlyArray<Outcome>): Effect.Effect<Outcome> =>
  Effect.map(step.look, ({ state, detail }): Outcome => {
    const result = results[state][direction]
    const isKept = result === "planned" && step.isReliedOn && earlier.some(({ result }) => result === "conflict")
    return isKept
      ? { step: step.name, result: "skipped", detail: `${detail} stays, since what was left alone needs it.` }
      : { step: step.name, result, detail }
  }).pipe(orFailed(step))

export const preview = (steps: ReadonlyArray<SetupStep>, direction: Direction): Effect.Effect<ReadonlyArray<Outcome>> =>
  Effect.reduce(
    steps,
    (): ReadonlyArray<Outcome> => [],
    (earlier, step) => Effect.map(foresee(step, direction, earlier), (outcome) => [...earlier, outcome]),
  )

/** Looks again just before each change. The steps that follow a failure build on it, so they are not taken. */
export const carryOut = Effect.fnUntraced(function* (
  steps: ReadonlyArray<SetupStep>,
  direction: Direction,
): Effect.fn.Return<ReadonlyArray<Outcome>> {
  const outcomes: Array<Outcome> = []
  for (const step of steps) {
    const foreseen = yield* foresee(step, direction, outcomes)
    const goAhead = foreseen.result === "planned" && !outcomes.some(({ result }) => result === "failed")
    const change = Effect.as(step[direction], { ...foreseen, result: "changed" } satisfies Outcome)
    outcomes.push(goAhead ? yield* orFailed(step)(change) : foreseen)
  }
  return outcomes
})
