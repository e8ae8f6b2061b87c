import { Effect, FiberSet, Latch, type Scope, Semaphore } from "effect"
import { DispatchParked } from "#core"
import { type Answer, Missions, type MissionsError, refuse } from "#harness"
import { isOver } from "#schemas"
import { isReady, readRoster, writeRoster } from "./roster.js"

/** Runs the missions on the roster whenever they are ready, so many at a time. */
export interface Scheduler {
  has(id: string): boolean
  /** Puts a mission that exists on the roster. */
  adopt(id: string): Answer<void>
  /** Holds a place for a mission until the scope closes, by when it must exist. Refuses if the backlog is full. */
  reserve(id: string): Effect.Effect<void, MissionsError, Scope.Scope>
}

/** After this many crashes a mission runs alone, so that the next can be blamed on it and not on its neighbours. */
const suspectAt = 2
const giveUpAt = 3

/** A run that has lasted this long did not cause the crashes before it. */
const probation = "5 minutes"

export const inheritedVariables =
  "The daemon does not see your shell's variables: put them in THESEUS_HOME/keys.env, with mode 600."

const logged = Effect.catchCause((cause) => Effect.logError("The queue met an error", cause))

export const makeScheduler = Effect.fnUntraced(function* (): Effect.fn.Return<
  Scheduler,
  MissionsError,
  Missions | Scope.Scope
> {
  const missions = yield* Missions
  const { parallel = 4, backlog = 100 } = yield* missions.config
  const roster = yield* readRoster(missions.home)
  const [reserved, running] = [new Set<string>(), new Set<string>()]
  /** Those of the running that take no slot, since their missions do the work. */
  const campaigns = new Set<string>()
  const fibers = yield* FiberSet.make<void, never>()
  const changed = yield* Latch.make()
  const admitting = yield* Semaphore.make(1)

  const enrol = (id: string, crashes: number) =>
    Effect.suspend(() => writeRoster(missions.home, roster.set(id, crashes)))
  const strike = (id: string) =>
    Effect.suspend(() => {
      campaigns.delete(id)
      return roster.delete(id) ? writeRoster(missions.home, roster) : Effect.void
    })
  const leave = (set: Set<string>, id: string) => Effect.suspend(() => (set.delete(id) ? changed.open : Effect.void))

  const adopt = (id: string) => Effect.andThen(enrol(id, roster.get(id) ?? 0), Effect.asVoid(changed.open))

  /** The missions that want a slot, oldest first. Those that need the daemon no more are struck off. */
  const due = Effect.gen(function* () {
    const ready: Array<string> = []
    for (const id of [...roster.keys()].filter((id) => !reserved.has(id) && !running.has(id))) {
      const mission = yield* Effect.catchIf(
        missions.show(id),
        ({ kind }) => kind === "not-found",
        () => Effect.undefined,
      ).pipe(
        // One log that cannot be read must not hold up the rest.
        Effect.orElseSucceed(() => null),
      )
      if (mission === undefined || (mission && isOver(mission))) yield* strike(id)
      else if (mission && (yield* isReady(mission))) ready.push(id)
      if (mission?.missions && !isOver(mission)) campaigns.add(id)
    }
    return ready
  })

  const run = Effect.fnUntraced(function* (id: string, crashes: number) {
    if (crashes >= giveUpAt) {
      const message = `The daemon died ${crashes} times in a row while running this mission, so it waits to be resumed.`
      return yield* Effect.andThen(enrol(id, 0), missions.halt(id, new DispatchParked({ kind: "system", message })))
    }
    // Counted beforehand, and taken back by any ending but a crash.
    yield* Effect.acquireRelease(enrol(id, crashes + 1), () => logged(enrol(id, 0)))
    yield* Effect.forkScoped(Effect.delay(enrol(id, 1), probation))
    yield* Effect.logInfo("Running")
    return yield* Effect.catchIf(
      missions.run(id, { delegate: (member) => (roster.has(member) ? Effect.void : adopt(member)) }),
      ({ kind }) => kind === "model",
      ({ message }) =>
        missions.halt(id, new DispatchParked({ kind: "provider", message: `${message} ${inheritedVariables}` })),
    )
  }, Effect.scoped)

  const start = (id: string) => {
    running.add(id)
    return run(id, roster.get(id) ?? 0).pipe(
      Effect.flatMap(({ status, reason }) => Effect.logInfo(reason ? `${status} (${reason.kind})` : status)),
      // What stands in its way, such as an altered log, would not go by itself. `theseus resume` says what it is.
      Effect.catchIf(
        ({ kind }) => kind !== "interrupted" && kind !== "system",
        ({ message }) => Effect.andThen(Effect.logError(message), strike(id)),
      ),
      // A full disk may. The mission stays on the roster, to be tried again in a while.
      Effect.catchCause((cause) => Effect.andThen(Effect.logError("Cannot be run", cause), Effect.sleep("30 seconds"))),
      Effect.annotateLogs({ mission: id }),
      Effect.ensuring(leave(running, id)),
      FiberSet.run(fibers),
    )
  }

  const fillSlots = Effect.gen(function* () {
    // A running mission's count includes the run that it is in.
    const isFull = () =>
      running.difference(campaigns).size >= parallel ||
      [...running.difference(campaigns)].some((id) => (roster.get(id) ?? 0) > suspectAt)
    for (const id of isFull() ? [] : yield* due) {
      if (isFull()) return
      const alone = (roster.get(id) ?? 0) >= suspectAt
      if (!alone || running.difference(campaigns).size === 0) yield* start(id)
      if (alone) return
    }
  })

  // This daemon may have the key that the last one lacked.
  for (const id of roster.keys()) {
    const lacksModel = Effect.map(missions.show(id), ({ reason }) => reason?.kind === "provider")
    yield* Effect.ignore(Effect.when(missions.send(id, { type: "resume" }), lacksModel))
  }
  // Other processes send commands too, and quotas reset, so it also looks unasked.
  yield* Effect.all([changed.close, logged(fillSlots), Effect.timeoutOption(changed.await, "500 millis")]).pipe(
    Effect.forever,
    Effect.forkScoped,
  )

  return {
    has: (id) => roster.has(id),
    adopt,
    reserve: Effect.fnUntraced(function* (id: string) {
      if (reserved.size + running.size + (yield* due).length >= parallel + backlog) {
        const message = `The queue is full: ${parallel} missions run and ${backlog} wait. Try again when one has ended, or raise \`backlog\` in config.yaml.`
        return yield* refuse("busy", message)
      }
      yield* Effect.acquireRelease(
        Effect.sync(() => reserved.add(id)),
        () => leave(reserved, id),
      )
      // On the roster before it exists, so that no crash leaves a mission that nobody will run.
      yield* enrol(id, 0)
    }, admitting.withPermit),
  }
})
