import { Context, Effect, type Scope, Semaphore } from "effect"
import { type Budget, outOfTime } from "../budget.js"
import { Capsule, type CapsuleError, verifyChain } from "../capsule.js"
import { type CapsuleEvent, draft, type EventDraft, type EventType } from "../events.js"
import { DispatchStopped } from "../halt.js"
import type { Journal } from "../journal.js"
import { pollInterval, RuntimeBus } from "../runtime-bus.js"
import { type Conversation, emptyConversation, hear } from "./conversation.js"
import { advance, cancelled, foldMission, type MissionState } from "./mission-state.js"

/** An owner's hold on one mission: the Capsule, and its folds kept current. */
export interface Run {
  readonly budget: Budget
  readonly state: () => MissionState
  readonly conversation: (thread: string) => Conversation
  readonly journal: (thread: string) => Journal
  readonly append: (...drafts: ReadonlyArray<EventDraft>) => Effect.Effect<void>
  /** Moves the inbox into the Capsule. */
  readonly takeCommands: Effect.Effect<void>
  /** Fails with the storage error that ended the run, if one did. */
  readonly intact: Effect.Effect<void, CapsuleError>
}

export const Run: Context.Service<Run, Run> = Context.Service("theseus/Run")

export const claimRun = Effect.fnUntraced(function* (
  missionId: string,
  budget: Budget,
): Effect.fn.Return<Run, CapsuleError, Capsule | RuntimeBus | Scope.Scope> {
  const capsule = yield* Capsule
  const bus = yield* RuntimeBus
  const owner = yield* capsule.claim(missionId)
  const writing = yield* Semaphore.make(1)

  let state = foldMission([])
  let fault: CapsuleError | undefined
  const conversations = new Map<string, Conversation>()
  const byType = new Map<EventType, Array<CapsuleEvent>>()

  const conversation = (thread: string) => entry(conversations, thread, emptyConversation)
  const fold = (event: CapsuleEvent) => {
    state = advance(state, event)
    hear(conversation(event.thread), event)
    entry(byType, event.type, () => []).push(event)
  }
  const stored = yield* capsule.read(missionId)
  yield* verifyChain(stored)
  stored.forEach(fold)

  const intact = Effect.suspend(() => (fault ? Effect.fail(fault) : Effect.void))
  // After one storage failure nothing more is recorded, so no tool can start, whoever catches the defect.
  const storage = <A>(operation: Effect.Effect<A, CapsuleError>) =>
    Effect.catch(Effect.andThen(intact, operation), (error) => {
      fault = error
      return Effect.die(error)
    })

  const write = Effect.fnUntraced(function* (drafts: ReadonlyArray<EventDraft>) {
    for (const event of yield* storage(capsule.append(owner, drafts))) {
      fold(event)
      yield* bus.publish(event)
    }
  }, Effect.uninterruptible)
  const append = (...drafts: ReadonlyArray<EventDraft>) => writing.withPermit(write(drafts))

  return {
    budget,
    state: () => state,
    conversation,
    append,
    intact,
    takeCommands: Effect.suspend(() => storage(bus.inbox(missionId, state.lastCommand))).pipe(
      Effect.flatMap((envelopes) => write(envelopes.map((envelope) => draft("mission.command", envelope)))),
      writing.withPermit,
    ),
    journal: (thread) => ({
      missionId,
      thread,
      record: (type, data) => append(draft(type, data, thread)),
      recall: <T extends EventType>(type: T) => Effect.sync(() => (byType.get(type) ?? []) as Array<CapsuleEvent<T>>),
      show: (text) => bus.publish({ type: "model.delta", missionId, thread, text }),
      putArtifact: (content) => storage(capsule.putArtifact(missionId, content)),
      getArtifact: (id) => storage(capsule.getArtifact(missionId, id)),
    }),
  }
})

/** Interrupts the work, whatever it is doing, when its time is up or it is cancelled. */
export const supervise = Effect.fnUntraced(function* <A, E, R>(run: Run, work: Effect.Effect<A, E, R>) {
  const remaining = run.budget.millis - run.state().millis
  if (run.state().cancelled) return yield* new DispatchStopped(cancelled)
  if (remaining <= 0) return yield* outOfTime(run.budget)

  const cancellation = Effect.gen(function* () {
    while (!run.state().cancelled) yield* Effect.delay(run.takeCommands, pollInterval)
    return yield* new DispatchStopped(cancelled)
  })
  return yield* Effect.raceFirst(work, cancellation).pipe(
    Effect.timeoutOrElse({ duration: remaining, orElse: () => Effect.fail(outOfTime(run.budget)) }),
  )
})

const entry = <K, V>(map: Map<K, V>, key: K, create: () => V): V => {
  const value = map.get(key) ?? create()
  map.set(key, value)
  return value
}
