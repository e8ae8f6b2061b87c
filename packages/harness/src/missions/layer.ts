import * as BunServices from "@effect/platform-bun/BunServices"
import { Context, Effect, FileSystem, Layer, type Record, type Scope, Stream } from "effect"
import { type Capsule, RuntimeBus } from "#core"
import { Recorder } from "#proof"
import type { MissionRequest } from "#schemas"
import { type Language, Toolchains, toolchainsWith } from "#toolchains"
import { Machine, machineOf, type System } from "#workspace"
import { findId, findMission, listMissions, logOf } from "../archive.js"
import { submitWork } from "../crew/hosted.js"
import { tryModel } from "../crew/try-model.js"
import { asMissionsError } from "../errors.js"
import { Extensions } from "../extensions.js"
import { makeRoom, withDiskAdvice } from "../full-disk.js"
import { gateFor } from "../gate.js"
import { showMission } from "../members.js"
import { userDefaults } from "../option-files.js"
import { tryToBringHome } from "../pool/home.js"
import { applyMission } from "../review/apply.js"
import { collectGarbage, discardMission } from "../review/cleanup.js"
import { acceptMission, dismissMission } from "../review/decide.js"
import { diffMission } from "../review/diff.js"
import { exportMission } from "../review/export.js"
import { reportMission } from "../review/report.js"
import { verifyMission } from "../review/reverify.js"
import { provingIn, scratchWorkspace } from "../review/scratch-workspace.js"
import type { LookUp } from "../start.js"
import { dryRun } from "./baseline.js"
import { chooseStore, databaseUrl } from "./choose-store.js"
import { haltStored, runStored, sendCommand, settled } from "./control.js"
import { defaultModel, planMission, resolveRequest } from "./create.js"
import { requestOf } from "./earlier-terms.js"
import { initRepository } from "./init.js"
import { gatherRequest, makePlan, sandboxFor } from "./plan.js"
import { proposeCampaign } from "./plan-campaign.js"
import { pullRequest } from "./pull-request.js"
import { makeRules } from "./rules.js"
import { Missions, type Watched } from "./service.js"
import { traceExport } from "./traces.js"

export interface MissionsOptions extends Extensions {
  /** By default, the process's own. Model keys, THESEUS_HOME and the commands' variables all come from here. */
  readonly env?: Readonly<Record<string, string | undefined>>
  /** By default, THESEUS_HOME or ~/.theseus. */
  readonly home?: string
  /** By default, SQLite in the home folder. */
  readonly store?: Layer.Layer<Capsule | RuntimeBus, Tagged>
  /** Asked before the built-in ones. */
  readonly languages?: ReadonlyArray<Language>
}

type Tagged = { readonly _tag: string; readonly message: string }

/** Builds `Missions`. The store is opened when it is first needed, so a bad request leaves nothing on disk. */
export const missionsLayer = (options: MissionsOptions = {}): Layer.Layer<Missions> => {
  const machine = machineOf(options)
  const services = Context.make(Machine, machine).pipe(
    Context.add(Extensions, options),
    Context.add(Toolchains, toolchainsWith(options.languages ?? [])),
  )
  return Layer.effect(Missions, make(options)).pipe(
    Layer.provide([Layer.succeedContext(services), BunServices.layer, traceExport(machine.env)]),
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

  const onMachine = <A>(work: Effect.Effect<A, Tagged, System | Scope.Scope>) =>
    Effect.scoped(work).pipe(Effect.mapError(asMissionsError), Effect.catch(withDiskAdvice), Effect.provide(system))
  const withStore = <A>(work: Effect.Effect<A, Tagged, System | Scope.Scope | Capsule | RuntimeBus>) =>
    onMachine(Effect.flatMap(store, (services) => Effect.provide(work, services)))

  const lookUp: LookUp = (id) => withStore(Effect.tap(findMission(id), tryToBringHome))
  const create: Missions["create"] = (request, terms = {}) =>
    Effect.flatMap(onMachine(planMission(request, { ...terms, lookUp })), withStore)
  const run: Missions["run"] = (id, options) => withStore(runStored(id, options))
  const forecast = Effect.fnUntraced(function* (asked: MissionRequest, follows: string | undefined) {
    const { spec, workspace } = yield* scratchWorkspace(
      yield* makePlan(yield* gatherRequest(asked, { follows, lookUp }), "none"),
    )
    return yield* provingIn(workspace, spec)(dryRun)
  })

  return {
    home,
    config: onMachine(userDefaults),
    model: onMachine(Effect.map(defaultModel, ({ model }) => model)),
    tryModel: onMachine(Effect.flatMap(defaultModel, tryModel)),
    sandbox: onMachine(Effect.flatMap(userDefaults, sandboxFor)),
    database: onMachine(databaseUrl),
    create,
    resolve: (request, options) => onMachine(resolveRequest(request, { ...options, lookUp })),
    run,
    halt: (id, halt) => withStore(haltStored(id, halt)),
    submit: (id, summary, description) => withStore(submitWork(id, summary, description)),
    dispatch: (request) => Effect.flatMap(create(request), ({ id }) => run(id)),
    prove: (request) => Effect.flatMap(create(request, { proves: true }), ({ id }) => run(id)),
    retry: (follows, request = {}) => Effect.flatMap(create(request, { follows }), ({ id }) => run(id)),
    accept: (id) => withStore(acceptMission(id)),
    dismiss: (id, { undo = false } = {}) => withStore(dismissMission(id, undo)),
    plan: (request, watched) => onMachine(watch(proposeCampaign(request, lookUp), watched)),
    dryRun: (request, watched) => onMachine(watch(forecast(request, watched?.follows), watched)),
    init: (request, options) =>
      onMachine(watch(initRepository(request, options?.confirm ?? (() => Effect.succeed(true))), options)),
    show: (id) => withStore(Effect.flatMap(findMission(id), showMission)),
    list: (query) => withStore(Effect.flatMap(listMissions(query), Effect.forEach(showMission))),
    log: (id, after) => withStore(logOf(id, after)),
    events: (prefix, after) =>
      withStore(Effect.zipWith(findId(prefix), RuntimeBus, (id, bus) => bus.events(id, after))).pipe(
        Stream.unwrap,
        Stream.mapError(asMissionsError),
      ),
    send: (id, command) =>
      Effect.andThen(
        command.type === "cancel" ? onMachine(makeRoom(id)) : Effect.void,
        withStore(sendCommand(id, command)),
      ),
    wait: (id) => withStore(settled(id)),
    diff: (id) => withStore(Effect.flatMap(findMission(id), diffMission)),
    request: (id) => withStore(Effect.flatMap(findMission(id), requestOf)),
    report: (id) => withStore(Effect.flatMap(findMission(id), reportMission)),
    gate: (id) =>
      id === undefined ? onMachine(gateFor()) : withStore(Effect.flatMap(findMission(id), ({ spec }) => gateFor(spec))),
    export: (id) => withStore(Effect.flatMap(findMission(id), exportMission)),
    verify: (id, watched) => withStore(watch(verifyMission(id), watched)),
    apply: (id, watched) => withStore(watch(applyMission(id, watched ?? {}), watched)),
    pr: (id, options = {}) => withStore(pullRequest(id, options, { create, run })),
    discard: (id, { force = false } = {}) => withStore(discardMission(id, force)),
    gc: withStore(Effect.flatMap(listMissions(), collectGarbage)),
    rules: makeRules(onMachine, withStore),
  }
})

const watch = <A, E, R>(work: Effect.Effect<A, E, R>, { onEvent }: Watched = {}) =>
  Effect.provideService(work, Recorder, {
    record: (type, data) => onEvent?.({ thread: "main", type, data }) ?? Effect.void,
    keep: () => Effect.void,
    find: () => Effect.undefined,
  })
