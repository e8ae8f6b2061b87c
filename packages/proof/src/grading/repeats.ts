// A failure is evidence only if it comes three times running.

import type { Tree } from "#workspace"
import { commandsOf } from "./criteria.js"
import { allOf, type CheckRun, type Deciding, type Facts, type TrialSpec } from "./facts.js"
import { isFullyNamed, isSteadilyRed } from "./grade.js"

export const onBaseAgain = ({ base, criteria }: Facts): TrialSpec => ({
  stage: "confirm",
  tree: base,
  commands: commandsOf(criteria),
  mayFail: "any",
})

/**
 * A busy machine can fail a test, so one run of the three has no other beside it. On the base, that was the first.
 * Quick checks take turns, since a second checkout would cost more than the wait.
 */
const repeatsOf = ({ base }: Facts, spec: TrialSpec, first: CheckRun): ReadonlyArray<TrialSpec> => [
  { ...spec, repetition: 1 },
  { ...spec, repetition: 2, alone: spec.tree !== base || !first.isSlow },
]

/** Two more runs of one command, each in a checkout of its own. */
export function* twiceMore(
  facts: Facts,
  { spec, index, run }: Omit<Failure, "forgiven">,
): Deciding<ReadonlyArray<CheckRun | undefined>> {
  return (yield* allOf(facts, repeatsOf(facts, spec, run))).map(({ runs }) => runs[index])
}

export interface Failure {
  readonly spec: TrialSpec
  readonly index: number
  readonly run: CheckRun
  /** The tests whose failing shows nothing. */
  readonly forgiven: ReadonlyArray<string>
}

/** Whether a failure stands. `work` is the tree that mends it, once there is one. */
export function* staysRed(facts: Facts, failure: Failure, work: Tree | undefined): Deciding<boolean> {
  return (
    (yield* failsByItself(facts, failure, work)) ||
    isSteadilyRed([failure.run, ...(yield* twiceMore(facts, failure))], failure.forgiven)
  )
}

const mostRepeated = 5

/** The short way. Some tests fail whenever they run by themselves, so the work must also pass them by themselves. */
function* failsByItself(
  facts: Facts,
  { spec, index, run, forgiven }: Failure,
  work: Tree | undefined,
): Deciding<boolean> {
  const only = [...new Set(run.report?.failedNames)].filter((test) => !forgiven.includes(test)).slice(0, mostRepeated)
  if (!run.narrows || only.length === 0) return false
  // With the checks before it, which may build what it runs.
  const commands = spec.commands.slice(0, index + 1).map((command) => ({ ...command, only }))
  const control: ReadonlyArray<TrialSpec> = work ? [{ stage: "confirm", tree: work, commands, mayFail: "any" }] : []
  const trials = yield* allOf(facts, [...control, ...repeatsOf(facts, { ...spec, commands }, run)])
  const reports = trials.map(({ runs }) => runs[index]?.report)
  const [first, second] = reports.slice(control.length)
  const steady = only.filter((test) => first?.failedNames.includes(test) && second?.failedNames.includes(test))
  if (!work) return steady.length > 0
  const [onWork] = reports
  if (!onWork || onWork.passed === 0 || onWork.failed + onWork.broken.length > 0) return false
  return steady.some((test) => !isFullyNamed(onWork) || onWork.passedNames.includes(test))
}
