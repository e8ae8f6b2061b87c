import { homedir } from "node:os"
import { join, resolve } from "node:path"
import * as BunServices from "@effect/platform-bun/BunServices"
import { Effect, FileSystem, Layer, Predicate, Record, type Scope, Stream } from "effect"
import { Capsule, type LLMProvider, newMissionId, RuntimeBus } from "theseus-missions"
import { baselineOf, findEnded, findId, findMission, listMissions } from "./archive.js"
import { chooseStore, databaseUrl } from "./choose-store.js"
import { haltStored, runStored, sendCommand, settled } from "./control.js"
import { createMission, defaultModel, planMission, resolveRequest } from "./create.js"
import { submitWork } from "./crew/hosted.js"
import { Machine, MissionsError, refuse, type System } from "./machine.js"
import { viewOf } from "./mission-view.js"
import { type CreateOptions, Missions, type Watched } from "./missions.js"
import type { MissionRequest } from "./options.js"
import { gatherRequest, makePlan, sandboxFor, userDefaults } from "./plan.js"
import { forecast } from "./proof/forecast.js"
import { Recorder } from "./proof/recorder.js"
import { applyMission } from "./review/apply.js"
import { collectGarbage, discardMission } from "./review/cleanup.js"
import { diffMission } from "./review/diff.js"
import { reportOf } from "./review/report.js"
import { chainClaim, commitClaim, criteriaClaims } from "./review/reverify.js"
import { scratchWorkspace } from "./review/scratch-workspace.js"
import { ruleClaims } from "./rules/reverify.js"
import { makeRules } from "./rules/service.js"
import { dataOf, ruleUses } from "./rules/usage.js"
import { traceExport } from "./traces.js"
import { travelArtifacts } from "./travel/luggage.js"
import { Workspace } from "./workspace/workspace.js"

export interface MissionsOptions {
  /** By default, the process's own. Model keys, THESEUS_HOME and the commands' variables all come from here. */
  readonly env?: Readonly<Record<string, string | undefined>>
  /** By default, THESEUS_HOME or ~/.theseus. */
  readonly home?: string
  /** Used for every mission, whatever model it names. */
  readonly model?: Layer.Layer<LLMProvider, unknown>
  /** By default, SQLite in the home folder. */
  readonly store?: Layer.Layer<Capsule | RuntimeBus, { readonly _tag: string; readonly message: string }>
}

type Failure = { readonly _tag: string; readonly message: string }

/** Builds `Missions`. The store is opened when it is first needed, so a bad request leaves nothing on disk. */
export const missionsLayer = (options: MissionsOptions = {}): Layer.Layer<Missions> => {
  const env = Record.filter(options.env ?? process.env, Predicate.isString)
  const home = resolve(options.home ?? (env.THESEUS_HOME || join(env.HOME ?? homedir(), ".theseus")))
  return Layer.effect(Missions, make(options)).pipe(
    Layer.provide([Layer.succeed(Machine, { home, env }), BunServices.layer, traceExport(env)]),
  )
}

const make = Effect.fnUntraced(function* (
  options: MissionsOptions,
): Effect.fn.Return<Missions, never, System | Scope.Scope> {
  const system = yield* Effect.context<System>()
  const { home } = yield* Machine
  const fs = yield* FileSystem.FileSystem
  const layer = options.store ?? (yield* chooseStore)
  const makeHome = fs.makeDirectory(home, { recursive: true, mode: 0o700 })
  const store = yield* Effect.cached(Effect.andThen(makeHome, Layer.buildWithScope(layer, yield* Effect.scope)))

  const onMachine = <A>(work: Effect.Effect<A, Failure, System | Scope.Scope>) =>
    Effect.scoped(work).pipe(Effect.mapError(asMissionsError), Effect.provide(system))
  const withStore = <A>(work: Effect.Effect<A, Failure, System | Scope.Scope | Capsule | RuntimeBus>) =>
    onMachine(Effect.flatMap(store, (services) => Effect.provide(work, services)))
  const show = (id: string) => Effect.map(findMission(id), viewOf)

  const create = (request: MissionRequest, { id = newMissionId(), ...terms }: CreateOptions = {}) =>
    Effect.flatMap(onMachine(planMission(request, terms, options.model)), (plan) =>
      withStore(createMission(plan, id, terms.pool && !terms.hosted)),
    )

  const run = (id: string) => withStore(runStored(id, options.model))

  const log = (prefix: string, after?: number) =>
    Effect.flatMap(findId(prefix), (id) => Capsule.use((capsule) => capsule.read(id, after)))

  const verify = Effect.fnUntraced(function* (prefix: string) {
    const events = yield* log(prefix)
    const claims = [yield* chainClaim(events)]
    // The commands to run again come from the log, so an altered log is not acted on.
    if (claims.every(({ holds }) => holds)) {
      const mission = yield* findEnded(prefix)
      const baseline = yield* baselineOf(mission)
      claims.push(yield* commitClaim(mission, events))
      if (!baseline) claims.push({ name: "criteria", holds: false, detail: "The mission ended before they were run." })
      else if (claims.every(({ holds }) => holds))
        claims.push(...(yield* criteriaClaims(mission, baseline)), ...(yield* ruleClaims(mission, baseline)))
    }
    return { holds: claims.every(({ holds }) => holds), claims }
  })

  const apply = Effect.fnUntraced(function* (prefix: string, force: boolean) {
    const mission = yield* findEnded(prefix)
    return yield* applyMission(mission, (yield* baselineOf(mission))?.excusable ?? [], force)
  })

  const report = Effect.fnUntraced(function* (prefix: string) {
    const mission = yield* findMission(prefix)
    const events = yield* log(mission.id)
    const drafts = new Set(dataOf(events, "rule.draft").map(({ name, description }) => `${name}: ${description}`))
    return reportOf(viewOf(mission), ruleUses(mission.spec.rules, events), [...drafts])
  }, withStore)

  const exportCapsule = Effect.fnUntraced(function* (prefix: string) {
    const { id, spec, opened } = yield* findMission(prefix)
    const capsule = yield* Capsule
    const events = yield* capsule.read(id)
    const ids = [...(opened ? [opened.baseline] : []), ...travelArtifacts(spec, events)]
    const artifacts = yield* Effect.forEach(ids, (artifact) =>
      Effect.map(capsule.getArtifact(id, artifact), (content) => ({
        artifact,
        base64: Buffer.from(content).toString("base64"),
      })),
    )
    return [...events, ...artifacts]
  }, withStore)

  const dryRun = Effect.fnUntraced(function* (asked: MissionRequest) {
    const workspace = yield* scratchWorkspace(yield* makePlan(yield* gatherRequest(asked), "none"))
    return yield* Effect.provideService(forecast, Workspace, workspace)
  })

  return {
    home,
    config: onMachine(userDefaults),
    model: onMachine(defaultModel(options.model)),
    sandbox: onMachine(Effect.flatMap(userDefaults, sandboxFor)),
    database: onMachine(databaseUrl),
    create,
    resolve: (request) => onMachine(resolveRequest(request)),
    run,
    halt: (id, halt) => withStore(haltStored(id, halt)),
    submit: (id, summary) => withStore(submitWork(id, summary)),
    dispatch: (request) => Effect.flatMap(create(request), ({ id }) => run(id)),
    dryRun: (request, watched) => onMachine(watch(dryRun(request), watched)),
    show: (id) => withStore(show(id)),
    list: (query) => withStore(Effect.map(listMissions(query), (missions) => missions.map(viewOf))),
    log: (id, after) => withStore(log(id, after)),
    events: (prefix, after) =>
      withStore(Effect.zipWith(findId(prefix), RuntimeBus, (id, bus) => bus.events(id, after))).pipe(
        Stream.unwrap,
        Stream.mapError(asMissionsError),
      ),
    send: (id, command) => withStore(sendCommand(id, command, options.model)),
    wait: (id) => withStore(settled(id)),
    diff: (id) => withStore(Effect.flatMap(findMission(id), diffMission)),
    report,
    export: exportCapsule,
    verify: (id, watched) => withStore(watch(verify(id), watched)),
    apply: (id, watched) => withStore(watch(apply(id, watched?.force ?? false), watched)),
    discard: (id, { force = false } = {}) =>
      withStore(Effect.flatMap(findEnded(id), (mission) => discardMission(mission, force))),
    gc: withStore(Effect.flatMap(listMissions(), collectGarbage)),
    rules: makeRules(onMachine, withStore),
  }
})

const watch = <A, E, R>(work: Effect.Effect<A, E, R>, { onEvent }: Watched = {}) =>
  Effect.provideService(work, Recorder, {
    record: (type, data) => onEvent?.({ thread: "main", type, data }) ?? Effect.void,
  })

const asMissionsError = (error: Failure): MissionsError => {
  if (error instanceof MissionsError) return error
  const busy = error._tag === "CapsuleOwned" || error._tag === "RuntimeBusRefused"
  return refuse(busy ? "state" : error._tag.startsWith("Capsule") ? "store" : "system", error.message)
}
