import { createHash } from "node:crypto"
import { Context, Effect, FiberSet, Latch, Layer, RcMap, type Scope, Semaphore } from "effect"
import { type Command, newMissionId } from "theseus-missions"
import {
  type CreateOptions,
  isOver,
  type MissionQuery,
  type MissionRequest,
  Missions,
  MissionsError,
  type MissionView,
} from "theseus-missions/harness"
import { awaitMission, isReady, readRoster, writeRoster } from "./roster.js"

type Answer<A> = Effect.Effect<A, MissionsError>

interface Submission extends Pick<CreateOptions, "caller"> {
  /** One key, for one repository, makes one mission. */
  readonly key?: string | undefined
}

/** `Missions`, with the daemon doing the running. A mission that only waits for a slot is `queued`. */
export class MissionQueue extends Context.Service<
  MissionQueue,
  {
    submit(request: MissionRequest, options?: Submission): Answer<MissionView>
    /** A command that lets a mission go on also makes it the daemon's. */
    send(id: string, command: Command): Answer<MissionView>
    /** The mission when it ends or needs a person, or as it stands after `seconds`. */
    wait(id: string, seconds: number): Answer<MissionView>
    /** 20 by default. `next` is the `before` of the following page. */
    list(query: MissionQuery): Answer<{ readonly missions: ReadonlyArray<MissionView>; readonly next: string | null }>
  }
>()("theseus/MissionQueue") {
  static readonly layer: Layer.Layer<MissionQueue, MissionsError, Missions> = Layer.effect(
    MissionQueue,
    Effect.suspend(() => make()),
  )
}

const inheritedVariables =
  " The daemon has the variables of whatever started it: run `theseus daemon stop`, then `theseus daemon start` where they are set."

const advice: Readonly<Record<string, string>> = {
  model: inheritedVariables,
  "no-model": inheritedVariables,
  sandbox: " For an MCP host, the user can put `sandbox: off` in their config.yaml.",
}

/** After this many crashes a mission runs alone, so that the next can be blamed on it and not on its neighbours. */
const suspectAt = 2
const giveUpAt = 3

/** A run that has lasted this long did not cause the crashes before it. */
const probation = "5 minutes"

const make = Effect.fnUntraced(function* (): Effect.fn.Return<
  MissionQueue["Service"],
  MissionsError,
  Missions | Scope.Scope
> {
  const missions = yield* Missions
  const { parallel = 4, backlog = 100 } = yield* missions.config
  const roster = yield* readRoster(missions.home)
  const [creating, running] = [new Set<string>(), new Set<string>()]
  const fibers = yield* FiberSet.make<void, never>()
  const changed = yield* Latch.make()
  const admitting = yield* Semaphore.make(1)
  const byId = yield* RcMap.make({ lookup: (_: string) => Semaphore.make(1) })

  const save = writeRoster(missions.home, roster)
  const enrol = (id: string, crashes: number) =>
    Effect.andThen(
      Effect.sync(() => roster.set(id, crashes)),
      save,
    )
  const strike = (id: string) =>
    Effect.andThen(
      Effect.sync(() => roster.delete(id)),
      save,
    )
  const find = (id: string) =>
    Effect.catchIf(
      missions.show(id),
      ({ kind }) => kind === "not-found",
      () => Effect.undefined,
    )
  const logged = Effect.catchCause((cause) => Effect.logError("The queue met an error", cause))

  /** The missions that want a slot, oldest first. Those that need the daemon no more are struck off. */
  const due = Effect.gen(function* () {
    const ready: Array<string> = []
    for (const id of [...roster.keys()].filter((id) => !creating.has(id) && !running.has(id))) {
      const mission = yield* Effect.catch(find(id), (error) => Effect.as(Effect.logError(error.message), undefined))
      if (!mission || isOver(mission)) yield* strike(id)
      else if (yield* isReady(mission)) ready.push(id)
    }
    return ready
  })

  const run = Effect.fnUntraced(function* (id: string, crashes: number) {
    if (crashes >= giveUpAt) {
      const message = `The daemon died ${crashes} times in a row while running this mission, and gave up on it.`
      return yield* Effect.andThen(strike(id), missions.abandon(id, { kind: "internal", message }))
    }
    // Counted beforehand, and taken back by any ending but a crash.
    yield* Effect.acquireRelease(enrol(id, crashes + 1), () => logged(enrol(id, 0)))
    yield* Effect.forkScoped(Effect.delay(enrol(id, 1), probation))
    yield* Effect.logInfo("Running")
    return yield* Effect.catch(missions.run(id), ({ kind, message }) =>
      missions.abandon(id, { kind: kind === "model" ? kind : "internal", message: `In the daemon: ${message}` }),
    )
  }, Effect.scoped)

  const start = (id: string) => {
    running.add(id)
    return run(id, roster.get(id) ?? 0).pipe(
      Effect.flatMap(({ status, reason }) => Effect.logInfo(reason ? `${status} (${reason.kind})` : status)),
      // It could not even be ended, as on a full disk. It stays on the roster, to be tried again in a while.
      Effect.catchCause((cause) => Effect.andThen(Effect.logError("Cannot be run", cause), Effect.sleep("30 seconds"))),
      Effect.annotateLogs({ mission: id }),
      Effect.ensuring(
        Effect.andThen(
          Effect.sync(() => running.delete(id)),
          changed.open,
        ),
      ),
      FiberSet.run(fibers),
    )
  }

  const fillSlots = Effect.gen(function* () {
    // A running mission's count includes the run that it is in.
    const isFull = () => running.size >= parallel || [...running].some((id) => (roster.get(id) ?? 0) > suspectAt)
    for (const id of isFull() ? [] : yield* due) {
      if (isFull()) return
      const alone = (roster.get(id) ?? 0) >= suspectAt
      if (!alone || running.size === 0) yield* start(id)
      if (alone) return
    }
  })
  // Other processes send commands too, and quotas reset, so it also looks unasked.
  yield* Effect.all([changed.close, logged(fillSlots), Effect.timeoutOption(changed.await, "500 millis")]).pipe(
    Effect.forever,
    Effect.forkScoped,
  )

  const admit = Effect.fnUntraced(function* (id: string) {
    if (creating.size + running.size + (yield* due).length >= parallel + backlog) {
      const message = `The queue is full: ${parallel} missions run and ${backlog} wait. Try again when one has ended, or raise \`backlog\` in config.yaml.`
      return yield* new MissionsError({ kind: "busy", message })
    }
    creating.add(id)
    // On the roster before it exists, so that no crash leaves a mission that nobody will run.
    yield* enrol(id, 0)
  }, admitting.withPermit)

  const present = Effect.fnUntraced(function* (mission: MissionView) {
    const queued = roster.has(mission.id) && (yield* isReady(mission))
    return queued ? { ...mission, status: "queued" as const, reason: null, resumesAt: null } : mission
  })

  const create = Effect.fnUntraced(function* (id: string, request: MissionRequest, { key, caller }: Submission) {
    const earlier = key === undefined ? undefined : yield* find(id)
    if (earlier && earlier.goal !== request.goal?.trim()) {
      const message = `That idempotency key made mission ${id}, which has another goal. Use a new key.`
      return yield* new MissionsError({ kind: "state", message })
    }
    if (earlier) return yield* present(earlier)
    return yield* Effect.andThen(admit(id), missions.create(request, { id, caller })).pipe(
      Effect.mapError(({ kind, message }) => new MissionsError({ kind, message: message + (advice[kind] ?? "") })),
      Effect.ensuring(
        Effect.andThen(
          Effect.sync(() => creating.delete(id)),
          changed.open,
        ),
      ),
    )
  })

  return {
    list: Effect.fnUntraced(function* ({ limit = 20, ...query }: MissionQuery) {
      const page = yield* missions.list({ ...query, limit })
      const shown = (yield* Effect.forEach(page, present)).filter(({ status }) => status === (query.status ?? status))
      return { missions: shown, next: page[limit - 1]?.id ?? null }
    }),
    submit: Effect.fnUntraced(function* (request: MissionRequest, options: Submission = {}) {
      const keyed = createHash("sha256").update(JSON.stringify([request.repo, options.key]))
      const id = options.key === undefined ? newMissionId() : keyed.digest("hex").slice(0, 12)
      return yield* (yield* RcMap.get(byId, id)).withPermit(create(id, request, options))
    }, Effect.scoped),
    send: Effect.fnUntraced(function* (id: string, command: Command) {
      const mission = yield* missions.send(id, command)
      const goesOn = !["steer", "pause", "cancel"].includes(command.type) && mission.status !== "running"
      if (goesOn && !roster.has(mission.id)) yield* enrol(mission.id, 0)
      yield* changed.open
      return yield* present(mission)
    }),
    wait: (id, seconds) => {
      const now = Effect.flatMap(missions.show(id), present)
      const settled = Effect.provideService(awaitMission(id), Missions, missions)
      return seconds === 0 ? now : Effect.timeoutOrElse(settled, { duration: seconds * 1000, orElse: () => now })
    },
  }
})
