import { createHash } from "node:crypto"
import { realpath } from "node:fs/promises"
import { Context, Effect, Layer, RcMap, type Scope, Semaphore } from "effect"
import { type Command, newMissionId } from "#core"
import { type Answer, type CreateOptions, type MissionQuery, Missions, type MissionsError, refuse } from "#harness"
import type { Description, MissionRequest, MissionView, ProveRequest, RetryRequest } from "#schemas"
import { needsPerson } from "#wording"
import { explained } from "./pool.js"
import { asQueued, awaitMission, isReady, withAttendance } from "./roster.js"
import { inheritedVariables, makeScheduler } from "./scheduler.js"

interface Submission extends Omit<CreateOptions, "id"> {
  /** One key, for one repository, makes one mission. */
  readonly key?: string | undefined
}

/** `Missions`, with the daemon or the pool doing the running. A mission that only waits for a slot is `queued`. */
export class MissionQueue extends Context.Service<
  MissionQueue,
  {
    submit(request: RetryRequest | ProveRequest, options?: Submission): Answer<MissionView>
    /** A command that lets a mission go on also makes it the daemon's. */
    send(id: string, command: Command): Answer<MissionView>
    /** Has a hosted mission's work checked. */
    handIn(id: string, summary: string, description?: Description): Answer<MissionView>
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

const make = Effect.fnUntraced(function* (): Effect.fn.Return<
  MissionQueue["Service"],
  MissionsError,
  Missions | Scope.Scope
> {
  const missions = yield* Missions
  const hasPool = (yield* missions.database) !== undefined
  const scheduler = yield* makeScheduler()
  const byId = yield* RcMap.make({ lookup: (_: string) => Semaphore.make(1) })

  const present = Effect.fnUntraced(function* (mission: MissionView) {
    const queued = scheduler.has(mission.id) && (yield* isReady(mission))
    return queued ? asQueued(mission) : yield* withMissions(withAttendance(mission))
  })

  const withMissions = Effect.provideService(Missions, missions)

  const create = Effect.fnUntraced(
    function* (id: string, request: MissionRequest, { key: _, ...options }: Submission) {
      // A host's work and given work are on this machine.
      const pool = hasPool && !options.hosted && !options.proves
      if (!pool) yield* scheduler.reserve(id)
      return yield* withMissions(explained(yield* missions.create(request, { ...options, id, pool })))
    },
    Effect.scoped,
    Effect.mapError(withAdvice),
  )

  const createOnce = Effect.fnUntraced(function* (id: string, request: MissionRequest, options: Submission) {
    const earlier = yield* Effect.catchIf(
      missions.show(id),
      ({ kind }) => kind === "not-found",
      () => Effect.undefined,
    )
    if (!earlier) return yield* create(id, request, options)
    if (isFor(earlier, request)) return yield* present(earlier)
    const message = `That idempotency key made mission ${id}, which has another goal or other criteria. Use a new key.`
    return yield* refuse("state", message)
  })

  return {
    submit: Effect.fnUntraced(function* (request: MissionRequest, options: Submission = {}) {
      if (options.key === undefined) return yield* create(newMissionId(), request, options)
      const keyed = JSON.stringify([
        yield* canonical(request.repo ?? ""),
        options.key,
        options.proves ? "proves" : (options.hosted ?? false),
      ])
      const id = createHash("sha256").update(keyed).digest("hex").slice(0, 12)
      return yield* (yield* RcMap.get(byId, id)).withPermit(createOnce(id, request, options))
    }, Effect.scoped),

    send: Effect.fnUntraced(function* (id: string, command: Command) {
      const mission = yield* missions.send(id, command)
      const goesOn = !["steer", "pause", "cancel"].includes(command.type) && mission.status !== "running"
      if (goesOn && !mission.pooled) yield* scheduler.adopt(mission.id)
      return yield* present(mission)
    }),

    handIn: (...args) => Effect.tap(missions.submit(...args), ({ id }) => scheduler.adopt(id)),

    wait: (id, seconds) => {
      const now = missions.show(id).pipe(Effect.flatMap(present), Effect.flatMap(explained), withMissions)
      const settled = withMissions(awaitMission(id))
      return seconds === 0 ? now : Effect.timeoutOrElse(settled, { duration: seconds * 1000, orElse: () => now })
    },

    list: Effect.fnUntraced(function* ({ limit = 20, status, before, ...query }) {
      const repo = query.repo && (yield* canonical(query.repo))
      const wanted = status && [status].flat()
      // One that is interrupted, or has nothing more to wait for, may be shown as queued.
      const stored = wanted?.includes("queued") ? [...wanted, "interrupted" as const, "waiting" as const] : wanted
      const isWanted = (mission: MissionView) =>
        (wanted?.includes(mission.status) ?? true) && (!query.needsYou || needsPerson(mission))
      const found: Array<MissionView> = []
      do {
        const page: ReadonlyArray<MissionView> = yield* missions.list({ ...query, repo, status: stored, before, limit })
        found.push(...(yield* Effect.forEach(page, present)).filter(isWanted))
        before = page.length < limit ? undefined : page.at(-1)?.id
      } while (before !== undefined && found.length < limit)
      return { missions: found.slice(0, limit), next: found[limit - 1]?.id ?? null }
    }),
  }
})

/** A folder that is gone may still have missions. */
const canonical = (path: string) =>
  Effect.orElseSucceed(
    Effect.tryPromise(() => realpath(path)),
    () => path,
  )

const isFor = ({ goal, criteria, given }: MissionView, request: MissionRequest): boolean =>
  goal === (request.goal?.trim() ?? (given && goal)) &&
  [request.check, request.holdout, request.judge, request.measure]
    .flat()
    .every((asked) => !asked || criteria.some(({ name }) => name === asked.trim()))

const withAdvice = (error: MissionsError): MissionsError => {
  const { kind, message } = error
  if (kind === "sandbox")
    return refuse(kind, `${message} For an MCP host, the user can put \`sandbox: "off"\` in their config.yaml.`)
  return error.lacks === "variable" ? refuse(kind, `${message} ${inheritedVariables}`) : error
}
