import { Context, type Duration, Effect, Option, Queue, Schema, Stream } from "effect"
import { Capsule, type CapsuleError } from "./capsule.js"
import { Command, isDecision } from "./commands.js"
import type { CapsuleEvent } from "./events.js"
import { currentState } from "./internal/current-state.js"
import { type Inbox, recordUnowned } from "./internal/inbox.js"
import { type Inboxes, watchInboxes } from "./internal/inbox-watch.js"
import { advance, foldMission, objection } from "./internal/mission-state.js"
import { readEvents } from "./internal/read-events.js"

/** Events out, commands in. */
export interface RuntimeBus extends Inbox {
  /** Every event after `after`, once and in order, with live text between. Ends when the mission has closed. */
  events(missionId: string, after?: number): Stream.Stream<BusEvent, CapsuleError>
  /** Returns once the command is stored. It applies once, whether or not the mission is being run. */
  send(missionId: string, command: Command): Effect.Effect<void, RuntimeBusRefused | CapsuleError>
  /** For the owner: tells watchers of a committed event or of live text. It never waits for them. */
  publish(event: BusEvent): Effect.Effect<void>
  /** For the owner: returns once `inbox` is worth asking. */
  awaitCommand(missionId: string, after: number): Effect.Effect<void>
}

export const RuntimeBus: Context.Service<RuntimeBus, RuntimeBus> = Context.Service("theseus/RuntimeBus")

/** Text as the model writes it. It is not stored, and a slow watcher may miss some. */
export interface TextDelta {
  readonly type: "model.delta"
  readonly missionId: string
  readonly thread: string
  readonly text: string
}

export type BusEvent = CapsuleEvent | TextDelta

/** The command is malformed, or the mission does not exist or is in no state to take it. */
export class RuntimeBusRefused extends Schema.TaggedError<RuntimeBusRefused>()("RuntimeBusRefused", {
  message: Schema.String,
}) {}

/** What a transport provides: an inbox whose ids rise in the order of arrival. */
export interface RuntimeBusDef extends Inbox, Inboxes {
  enqueue(missionId: string, command: Command): Effect.Effect<void, CapsuleError>
}

/** How soon a command or an event from another process is noticed. */
const pollInterval: Duration.Input = "200 millis"

/** Adds ordering and once-only delivery to a transport. Events always come from the Capsule. */
export const defineRuntimeBus = Effect.fnUntraced(function* (
  transport: RuntimeBusDef,
): Effect.fn.Return<RuntimeBus, never, Capsule> {
  const own = yield* Capsule
  // The caller may have laid a spread over that Capsule, which is then the one to use. Another store's shares no step.
  const callersCapsule = Effect.map(Effect.serviceOption(Capsule), (found) =>
    Option.getOrElse(
      Option.filter(found, (capsule) => Object.values(capsule).some((step) => Object.values(own).includes(step))),
      () => own,
    ),
  )
  const watchers = new Map<string, Set<Queue.Queue<BusEvent>>>()

  const watch = (missionId: string) =>
    Effect.acquireRelease(
      Effect.tap(Queue.sliding<BusEvent>(1024), (queue) =>
        Effect.sync(() => watchers.set(missionId, (watchers.get(missionId) ?? new Set()).add(queue))),
      ),
      (queue) =>
        Effect.sync(() => {
          watchers.get(missionId)?.delete(queue)
          if (watchers.get(missionId)?.size === 0) watchers.delete(missionId)
        }),
    )

  const events = Effect.fnUntraced(function* (missionId: string, after = 0) {
    const capsule = yield* callersCapsule
    const notices = yield* watch(missionId)
    let state = foldMission([])

    // A notice is used as it is when it comes next. After a gap, or a silence, the Capsule says what was missed.
    const accept = Effect.fnUntraced(function* (notice: BusEvent | undefined) {
      if (notice && !("seq" in notice)) return state.seq < after ? [] : [notice]
      if (notice && notice.seq <= state.seq) return []
      const fresh = notice?.seq === state.seq + 1 ? [notice] : yield* readEvents(capsule, missionId, state.seq)
      state = fresh.reduce(advance, state)
      return fresh.filter(({ seq }) => seq > after)
    })
    const next = Effect.suspend(() =>
      Queue.peek(notices).pipe(
        Effect.timeoutOption(pollInterval),
        Effect.andThen(Queue.clear(notices)),
        Effect.flatMap((batch) => Effect.forEach(batch.length > 0 ? batch : [undefined], accept)),
        Effect.map((batches) => batches.flat()),
      ),
    )
    return Stream.concat(Stream.fromEffect(accept(undefined)), Stream.fromEffectRepeat(next)).pipe(
      Stream.takeUntil(() => state.close !== undefined),
      Stream.flattenIterable,
    )
  }, Stream.unwrap)

  const send = Effect.fnUntraced(function* (missionId: string, given: Command) {
    const command = yield* Effect.mapError(decodeCommand(given), ({ message }) => refused(message))
    const capsule = yield* callersCapsule
    const state = yield* currentState(capsule, missionId)
    if (!state.opening) return yield* refused(`There is no mission ${missionId}.`)
    const problem = objection(state, command)
    if (problem) return yield* refused(`Mission ${missionId} ${problem}`)

    const subject = isDecision(command) && state.waiting?.subject
    yield* transport.enqueue(missionId, subject ? { ...command, subject } : command)
    yield* recordUnowned(capsule, transport, missionId, state.lastCommand)
  })

  return {
    events,
    send,
    publish: (event) =>
      Effect.sync(() => {
        for (const queue of watchers.get(event.missionId) ?? []) Queue.offerUnsafe(queue, event)
      }),
    inbox: (missionId, after) => transport.inbox(missionId, after),
    awaitCommand: watchInboxes(transport, pollInterval),
  }
})

const decodeCommand = Schema.decodeUnknownEffect(Command)

const refused = (message: string): RuntimeBusRefused => new RuntimeBusRefused({ message })
