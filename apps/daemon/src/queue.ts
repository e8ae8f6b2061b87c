import { createHash } from "node:crypto"
import { realpath } from "node:fs/promises"
import { Context, Effect, Layer, RcMap, type Scope, Semaphore } from "effect"
import { type Command, newMissionId } from "theseus-missions"
import {
  type CreateOptions,
  type MissionQuery,
  type MissionRequest,
  Missions,
  MissionsError,
  type MissionView,
} from "theseus-missions/harness"
import { explained } from "./pool.js"
import { asQueued, awaitMission, isReady } from "./roster.js"
import { inheritedVariables, makeScheduler } from "./scheduler.js"

type Answer<A> = Effect.Effect<A, MissionsError>

interface Submission extends Omit<CreateOptions, "id"> {
  /** One key, for one repository, makes one mission. */
  readonly key?: string | undefined
}

/** `Missions`, with the daemon or the pool doing the running. A mission that only waits for a slot is `queued`. */
export class MissionQueue extends Context.Service<
  MissionQueue,
  {
    submit(request: MissionRequest, options?: Submission): Answer<MissionView>
    /** A command that lets a mission go on also makes it the daemon's. */
    send(id: string, command: Command): Answer<MissionView>
    /** Has a hosted mission's work checked. */
    handIn(id: string, summary: string): Answer<MissionView>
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
    return queued ? asQueued(mission) : mission
  })

  const withMissions = Effect.provideService(Missions, missions)

  const create = Effect.fnUntraced(
    function* (id: string, request: MissionRequest, { caller, hosted }: Submission) {
      // A host works in a folder of this machine.
      const pool = hasPool && !hosted
      if (!pool) yield* scheduler.reserve(id)
      return yield* withMissions(explained(yield* missions.create(request, { id, caller, hosted, pool })))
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
    return yield* new MissionsError({ kind: "state", message })
  })

  return {
    submit: Effect.fnUntraced(function* (request: MissionRequest, options: Submission = {}) {
      if (options.key === undefined) return yield* create(newMissionId(), request, options)
      const keyed = JSON.stringify([yield* canonical(request.repo ?? ""), options.key, options.hosted ?? false])
      const id = createHash("sha256").update(keyed).digest("hex").slice(0, 12)
      return yield* (yield* RcMap.get(byId, id)).withPermit(createOnce(id, request, options))
    }, Effect.scoped),

    send: Effect.fnUntraced(function* (id: string, command: Command) {
      const mission = yield* missions.send(id, command)
      const goesOn = !["steer", "pause", "cancel"].includes(command.type) && mission.status !== "running"
      if (goesOn && !mission.pooled) yield* scheduler.adopt(mission.id)
      return yield* present(mission)
    }),

    handIn: (id, summary) => Effect.tap(missions.submit(id, summary), ({ id }) => scheduler.adopt(id)),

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
      const found: Array<MissionView> = []
      do {
        const page: ReadonlyArray<MissionView> = yield* missions.list({ ...query, repo, status: stored, before, limit })
        found.push(...(yield* Effect.forEach(page, present)).filter(({ status }) => wanted?.includes(status) ?? true))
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

const isFor = ({ goal, criteria }: MissionView, request: MissionRequest): boolean =>
  goal === request.goal?.trim() &&
  [request.check, request.holdout, request.judge]
    .flat()
    .every((asked) => !asked || criteria.some(({ name }) => name === asked.trim()))

const withAdvice = (error: MissionsError): MissionsError => {
  const { kind, message } = error
  if (kind === "sandbox")
    return new MissionsError({
      kind,
      message: `${message} For an MCP host, the user can put \`sandbox: "off"\` in their config.yaml.`,
    })
  const lacksVariable = kind.endsWith("model") && /_(KEY|URL)\b/.test(message)
  return lacksVariable ? new MissionsError({ kind, message: `${message} ${inheritedVariables}` }) : error
}
