import { Context, Effect, Schedule, type Scope, Semaphore } from "effect"
import type { Budget } from "../budget.js"
import { Capsule, type CapsuleError, verifyChain } from "../capsule.js"
import { type CapsuleEvent, draft, type EventDraft, type EventType } from "../events.js"
import type { Journal } from "../journal.js"
import { RuntimeBus } from "../runtime-bus.js"
import { type Conversation, emptyConversation, hear } from "./conversation.js"
import { summaryOf } from "./current-state.js"
import { recordUnowned } from "./inbox.js"
import { advance, foldMission, type MissionState, outOfBudget } from "./mission-state.js"
import { readEvents } from "./read-events.js"

/** An owner's hold on one mission: the Capsule, and its folds kept current. */
export interface Ownership {
  readonly budget: Budget
  readonly state: () => MissionState
  /** Whether the mission has had replies, and none of them in this run. */
  readonly isFreshlyResumed: () => boolean
  readonly conversation: (thread: string) => Conversation
  readonly journal: (thread: string) => Journal
  readonly append: (...drafts: ReadonlyArray<EventDraft>) => Effect.Effect<void>
  /** Moves the inbox into the Capsule. */
  readonly takeCommands: Effect.Effect<void>
  readonly awaitCommand: Effect.Effect<void>
  /** Turns a defect back into the storage error that ended the run, if one did. */
  readonly explain: (defect: unknown) => Effect.Effect<never, CapsuleError>
}

export const Ownership: Context.Service<Ownership, Ownership> = Context.Service("theseus/Ownership")

const summaryEvery = 500

export const claimOwnership = Effect.fnUntraced(function* (
  missionId: string,
  budget: Budget,
): Effect.fn.Return<Ownership, CapsuleError, Capsule | RuntimeBus | Scope.Scope> {
  const capsule = yield* Capsule
  const bus = yield* RuntimeBus
  let state = foldMission([])

  // Added before the claim, so that it runs after the release. What it cannot record waits in the inbox.
  const recordLate = Effect.suspend(() => recordUnowned(capsule, bus, missionId, state.lastCommand))
  yield* Effect.addFinalizer(() => Effect.ignore(recordLate))
  // Whoever holds the Capsule may be only a sender, who lets go in a moment.
  const owner = yield* Effect.retry(capsule.claim(missionId), {
    while: ({ _tag }) => _tag === "CapsuleOwned",
    schedule: Schedule.spaced("50 millis"),
    times: 6,
  })
  const writing = yield* Semaphore.make(1)
  let fault: CapsuleError | undefined
  const conversations = new Map<string, Conversation>()
  const byType = new Map<EventType, Array<CapsuleEvent>>()

  const conversation = (thread: string) => entry(conversations, thread, emptyConversation)
  const fold = (event: CapsuleEvent) => {
    state = advance(state, event)
    hear(conversation(event.thread), event)
    entry(byType, event.type, () => []).push(event)
  }
  const stored = yield* readEvents(capsule, missionId)
  yield* verifyChain(stored)
  stored.forEach(fold)
  const stepsBefore = state.usage.steps

  // Readers fold the log from the last summary on. It is only a cache, so failing to keep one ends nothing.
  const summarize = Effect.suspend(() => Effect.ignore(capsule.summarize(owner, summaryOf(state))))
  yield* Effect.addFinalizer(() => summarize)

  // After one storage failure nothing more is recorded, so no tool can start, whoever catches the defect.
  const storage = <A>(operation: Effect.Effect<A, CapsuleError>) =>
    Effect.catch(
      Effect.suspend(() => fault ?? operation),
      (error) => {
        fault = error
        return Effect.die(error)
      },
    )

  const write = Effect.fnUntraced(function* (drafts: ReadonlyArray<EventDraft>) {
    for (const event of yield* storage(capsule.append(owner, drafts))) {
      fold(event)
      yield* bus.publish(event)
      if (event.seq % summaryEvery === 0) yield* summarize
    }
  }, Effect.uninterruptible)
  const append = (...drafts: ReadonlyArray<EventDraft>) => writing.withPermit(write(drafts))

  const unread = storage(Effect.suspend(() => bus.inbox(missionId, state.lastCommand)))
  const recordCommands = writing.withPermit(
    Effect.flatMap(unread, (envelopes) => write(envelopes.map((envelope) => draft("mission.command", envelope)))),
  )

  return {
    budget,
    state: () => state,
    isFreshlyResumed: () => stepsBefore > 0 && state.usage.steps === stepsBefore,
    conversation,
    append,
    explain: (defect) => fault ?? Effect.die(defect),
    // The inbox is nearly always empty, and finding that out need not wait for a write.
    takeCommands: Effect.flatMap(unread, ({ length }) => (length === 0 ? Effect.void : recordCommands)),
    awaitCommand: Effect.suspend(() => bus.awaitCommand(missionId, state.lastCommand)),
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

/** The steers that the model has not been shown, as messages. With no budget left to act on them, they are kept back. */
export const steerMessages = (run: Ownership): ReadonlyArray<EventDraft<"message.user">> => {
  if (outOfBudget(run.budget, run.state())) return []
  return run.state().steers.map(({ id, text }) => ({ thread: "main", type: "message.user", data: { text, steer: id } }))
}

const entry = <K, V>(map: Map<K, V>, key: K, create: () => V): V => {
  const value = map.get(key) ?? create()
  map.set(key, value)
  return value
}
