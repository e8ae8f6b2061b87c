import { Effect, Result, Schema, Struct } from "effect"
import { Capsule, type CapsuleError } from "./capsule.js"
import { draft } from "./events.js"
import { type DispatchParked, DispatchStopped, type Halt } from "./halt.js"
import { type FieldNeeds, messageOf } from "./internal/awaitable.js"
import { nextTry } from "./internal/backoff.js"
import type { Provided } from "./internal/engine.js"
import { outOfBudget } from "./internal/mission-state.js"
import { claimOwnership, Ownership, steerMessages } from "./internal/ownership.js"
import { agentSpan } from "./internal/spans.js"
import { supervise } from "./internal/supervise.js"
import { Journal } from "./journal.js"
import type { Mission, Terms } from "./mission.js"
import { type MissionResult, resultOf } from "./mission-result.js"
import { converse, type DispatchNeeds } from "./run-dispatch.js"
import type { RuntimeBus } from "./runtime-bus.js"
import type { Criterion, Verdict } from "./verdict.js"

/** The id belongs to a mission with another goal or other criteria. */
export class MissionMismatch extends Schema.TaggedError<MissionMismatch>()("MissionMismatch", {
  message: Schema.String,
}) {}

/** What a run of this mission needs, read from all its fields, criteria and tools. */
export type MissionNeeds<M extends Mission> =
  | Exclude<FieldNeeds<M> | FieldNeeds<M["criteria"][number]>, Journal>
  | DispatchNeeds<M["dispatch"]>
  | Capsule
  | RuntimeBus

/** Runs a mission until it ends or must wait. Starting is resuming from an empty Capsule. */
export const runMission = <M extends Mission>(
  mission: M,
  options: { readonly id?: string | undefined } = {},
): Effect.Effect<MissionResult, CapsuleError | MissionMismatch, MissionNeeds<M>> =>
  Effect.suspend(() => own(mission as Mission as Steps, options.id ?? newMissionId()))

/** Opens a mission and leaves it `queued`, for `runMission` to take up in this process or another. */
export const queueMission: (
  mission: Opening,
  id: string,
) => Effect.Effect<void, CapsuleError | MissionMismatch, Capsule> = Effect.fnUntraced(function* (
  mission: Opening,
  id: string,
) {
  const capsule = yield* Capsule
  const owner = yield* capsule.claim(id)
  if ((yield* capsule.read(id)).length > 0) return yield* new MissionMismatch({ message: `Mission ${id} exists.` })
  yield* capsule.append(owner, [draft("mission.open", openingOf(mission))])
}, Effect.scoped)

type Opening = Terms & Pick<Mission, "budget" | "spec">

const openingOf = ({ goal, criteria, require, budget, spec }: Opening): Opening => ({
  goal,
  criteria: criteria.map(({ name, kind }) => ({ name, kind })),
  require,
  budget,
  spec,
})

export const newMissionId = (): string => crypto.randomUUID().replace("-", "").slice(0, 12)

/** As for a dispatch, the runner's type has vouched for the services. */
type Steps = Mission<never, Criterion, unknown, Provided>

const own = Effect.fnUntraced(function* (mission: Steps, id: string) {
  const run = yield* claimOwnership(id, mission.budget)

  // Commands come before the start, so that running a paused mission is what resumes it.
  yield* Effect.catchDefect(run.takeCommands, run.explain)
  const { opening, close } = run.state()
  if (close) return resultOf(run.state(), false)
  const frozen = ({ goal, criteria, require }: Terms) => JSON.stringify([goal, criteria, require])
  if (opening && frozen(opening.data) !== frozen(openingOf(mission))) {
    const message = `Mission ${id} was opened with another goal or other criteria, and those are frozen.`
    return yield* new MissionMismatch({ message })
  }

  const opened = opening ? [] : [draft("mission.open", openingOf(mission))]
  yield* run.append(...opened, draft("mission.start", {})).pipe(
    Effect.andThen(conclude(run, mission)),
    Effect.catchTag("DispatchParked", (parked) => park(run, parked)),
    Effect.catchDefect(run.explain),
    agentSpan(id),
    Effect.provideService(Journal, run.journal("main")),
    Effect.provideService(Ownership, run),
  )
  return resultOf(run.state(), false)
}, Effect.scoped)

const park = Effect.fnUntraced(function* (
  run: Ownership,
  { kind, message, subject, backoff, ...parked }: DispatchParked,
) {
  const until = backoff ? yield* nextTry(run.journal("main")) : parked.until
  yield* run.append(draft("mission.wait", { kind, message, subject, until }))
})

const conclude = Effect.fnUntraced(function* (run: Ownership, mission: Steps) {
  const stopped = ({ kind, message }: DispatchStopped): Verdict => ({
    status: kind === "cancelled" ? "cancelled" : "failed",
    evidence: "none",
    reason: { kind, message },
    criteria: run.state().criteria,
  })
  const settle = (verdict: Verdict) => Effect.as(run.append(draft("mission.verdict", verdict)), verdict)

  // A cancel is the way out of a `start` or a `close` that would wait for ever.
  const unlessCancelled = <A>(step: () => Effect.Effect<A, Halt, Journal>) =>
    Effect.catchIf(
      attempt(Effect.suspend(step)),
      () => run.state().cancelled,
      ({ message }) => Effect.succeed(Result.fail(new DispatchStopped({ kind: "cancelled", message }))),
    )

  const started = yield* unlessCancelled(() => mission.start())
  const worked = attempt(Effect.andThen(Effect.fromResult(started), supervise(run, work(run, mission))))
  const verdict = run.state().verdict ?? (yield* settle(Result.getOrElse(yield* worked, stopped)))
  const closed = yield* unlessCancelled(() => mission.close(verdict))
  // Work that could not be handed over is not done.
  const { status, evidence, reason } = Result.isSuccess(closed) ? verdict : yield* settle(stopped(closed.failure))
  yield* run.append(draft("mission.close", { status, evidence, reason, closed: Result.getOrNull(closed) ?? null }))
  yield* Effect.annotateCurrentSpan({ "theseus.status": status, "theseus.evidence": evidence })
})

const work = Effect.fnUntraced(function* (run: Ownership, mission: Steps) {
  if (!run.state().baseline) yield* run.append(draft("mission.baseline", { opened: yield* mission.open(mission) }))
  const opened = run.state().baseline?.opened
  while (true) {
    const answer = yield* converse(
      run,
      "main",
      mission.dispatch,
      Effect.suspend(() => mission.brief(mission, opened)),
    )
    const verdict = yield* mission.verify(mission, opened, answer)
    // A steer that came during the checks sends the agent back too.
    yield* run.takeCommands
    // With nothing left to spend, another attempt could only turn this verdict into a failure.
    if (outOfBudget(run.budget, run.state())) return Struct.omit(verdict, ["retry"])
    const messages = [
      ...(verdict.retry === undefined ? [] : [draft("message.user", { text: verdict.retry })]),
      ...steerMessages(run),
    ]
    if (messages.length === 0) return verdict
    yield* run.append(draft("mission.verdict", verdict), ...messages)
  }
})

/** A stop, or a bug in a step, becomes a value. Only parking still unwinds the run. */
const attempt = <A, R>(
  step: Effect.Effect<A, Halt, R>,
): Effect.Effect<Result.Result<A, DispatchStopped>, DispatchParked, R> =>
  step.pipe(
    Effect.catchDefect((defect) => Effect.fail(new DispatchStopped({ kind: "internal", message: messageOf(defect) }))),
    Effect.map(Result.succeed),
    Effect.catchTag("DispatchStopped", (stop) => Effect.succeed(Result.fail(stop))),
  )
