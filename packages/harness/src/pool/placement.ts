import { Effect, Fiber, Latch, Schema, type Scope, Semaphore } from "effect"
import { type Capsule, DispatchParked, type Halt, isHalt, Journal } from "#core"
import { isWithin } from "#toolchains"
import {
  type Commit,
  createWork,
  restoreWork,
  scratchFolder,
  snapshotWork,
  sweepScratch,
  systemFolders,
  type Tree,
  Workspace,
} from "#workspace"
import type { AfterWrite } from "../crew/worker.js"
import type { Failure, TaskGen } from "../errors.js"
import { workspaceOf } from "../folders.js"
import { createSetUpWork } from "../recording.js"
import { Closed, CurrentSpec, type RepositoryMission } from "../spec.js"
import { receive, unpackBase } from "./arrive.js"
import { artifactsOf, putBundle } from "./bundle.js"
import { type PooledSpec, type Shipment, type ShipmentType, shipments } from "./shipments.js"

/** How long a run that is told to stop lets a write go on. */
const grace = "60 seconds"

const mayMove =
  "This mission may move to another machine between two steps. The files that git tracks or would add move with it. Ignored files and your own commits do not."

/** One run of a mission on this machine. */
export interface Placement {
  readonly workspace: Workspace["Service"]
  /** Builds the folder from the Capsule as it is needed, and stores the result there. */
  readonly spread: (mission: RepositoryMission) => RepositoryMission
  /** Belongs between each write and its `tool.result`, so that a result on record means that the effect travels. */
  readonly afterWrite: AfterWrite
  /** When the run is interrupted, a write that is under way first reaches the record. */
  readonly finishingWrites: <A, E, R>(run: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R | Scope.Scope>
}

/**
 * Runs it in a folder that starts empty and goes with the scope, so that no disk is ever trusted over the Capsule.
 * A run that only ends or parks the mission runs no command, and so needs no sandbox.
 */
export const placeHere = Effect.fnUntraced(function* (
  id: string,
  spec: PooledSpec,
  works: boolean,
): TaskGen<Placement, Capsule | Scope.Scope> {
  yield* Effect.ignore(sweepScratch())
  // The sandbox shows a checkout at the user's path, which it cannot make in a system folder that it shows read-only.
  const root = systemFolders.some((folder) => isWithin(folder, spec.root)) ? "/repository" : spec.root
  const workspace = yield* workspaceOf(yield* scratchFolder(), { ...spec, root }, works)
  yield* unpackBase(yield* artifactsOf(id), workspace.vault, spec)

  const [writing, shipping] = [Semaphore.makeUnsafe(1), Semaphore.makeUnsafe(1)]
  const mayWrite = Latch.makeUnsafe(true)
  let work: "absent" | "bare" | "set up" = "absent"

  const afterWrite = step(shipping.withPermit(shipWork()))

  // Setup can take minutes, and only the agent needs it.
  const setUpWork = Effect.gen(function* () {
    if (work === "set up") return
    work = "absent"
    const unprepared = yield* createSetUpWork
    yield* restoreWork((yield* latestWork()).tree)
    work = unprepared ? "bare" : "set up"
    if (unprepared)
      return yield* new DispatchParked({ kind: "setup", message: `${unprepared.message}\n${unprepared.output}` })
  }).pipe(step)

  const ensureWork: AfterWrite = Effect.gen(function* () {
    if (work !== "absent") return
    yield* Effect.andThen(createWork<never, never>(undefined), restoreWork((yield* latestWork()).tree))
    work = "bare"
  }).pipe(step)

  // Only once it owns the mission does a run know which write was the last.
  const arrive = Effect.gen(function* () {
    yield* receive(yield* Journal, workspace.vault, yield* shipped("travel.work"))
  }).pipe(step)

  const spread = (mission: RepositoryMission): RepositoryMission => ({
    ...mission,
    start: () => Effect.andThen(arrive, mission.start()),
    open: (terms) =>
      Effect.tap(
        mission.open(terms),
        Effect.sync(() => {
          work = "set up"
        }),
      ),
    brief: (...args) => Effect.map(mission.brief(...args), (brief) => `${brief}\n\n${mayMove}`),
    dispatch: {
      ...mission.dispatch,
      run: (engine) =>
        Effect.andThen(
          setUpWork,
          mission.dispatch.run({
            ...engine,
            call: (call) =>
              engine.tools.some(({ name, meta }) => name === call.name && meta.mutation === "write")
                ? mayWrite.whenOpen(writing.withPermit(engine.call(call)))
                : engine.call(call),
          }),
        ),
    },
    // The tree that is checked must travel, even if it came about by no tool.
    verify: (...args) => ensureWork.pipe(Effect.andThen(afterWrite), Effect.andThen(mission.verify(...args))),
    close: (verdict) =>
      ensureWork.pipe(
        Effect.andThen(mission.close(verdict)),
        // There is no repository here to deliver to, so the vault stands in for it.
        Effect.updateService(Workspace, (here) => ({ ...here, origin: { ...here.origin, root: here.vault.path } })),
        Effect.tap((closed) => step(shipResult(Schema.decodeUnknownSync(Closed)(closed)))),
      ),
  })

  const lastWrite = Effect.andThen(mayWrite.close, Effect.timeoutOption(Effect.interruptible(writing.take(1)), grace))
  return {
    workspace,
    spread,
    afterWrite,
    finishingWrites: (run) =>
      Effect.flatMap(Effect.forkScoped(run), (fiber) => Effect.onInterrupt(Fiber.join(fiber), () => lastWrite)),
  }
})

const shipped = (type: ShipmentType) =>
  Journal.use((journal) => Effect.map(journal.recall(type), (all) => shipments(all, type)))

const latestWork = Effect.fnUntraced(function* () {
  const { origin, vault } = yield* Workspace
  return (
    (yield* shipped("travel.work")).at(-1) ??
    (yield* CurrentSpec).follows?.work ?? { commit: origin.base, tree: yield* vault.treeOf(origin.base) }
  )
})

/** Stores a commit in the Capsule, less all that comes with `known`. */
export const ship = Effect.fnUntraced(function* (
  type: ShipmentType,
  commit: Commit,
  tree: Tree,
  known: Commit | null,
): TaskGen<void, Journal | Workspace> {
  const journal = yield* Journal
  const bundle = yield* putBundle(journal, (yield* Workspace).vault.git, commit, known)
  yield* journal.record(type, { commit, tree, bundle } satisfies Shipment)
})

const shipWork = Effect.fnUntraced(function* () {
  const { vault } = yield* Workspace
  const [last, now] = [yield* latestWork(), yield* snapshotWork()]
  if (!now || now.tree === last.tree) return
  yield* ship("travel.work", yield* vault.commit(now.tree, last.commit, "The work so far"), now.tree, last.commit)
})

/** With the base too, unless that is the user's HEAD: their repository has never held it. */
const shipResult = Effect.fnUntraced(function* ({ delivery }: Closed) {
  const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
  if (delivery) yield* ship("travel.result", delivery.commit, yield* vault.treeOf(delivery.commit), spec.head)
})

/** A fault of this machine says nothing about the work. */
const step = <A, R>(work: Effect.Effect<A, Halt | Failure, R>): Effect.Effect<A, Halt, R> =>
  Effect.mapError(work, (error) =>
    isHalt(error)
      ? error
      : new DispatchParked({ kind: "worker", message: `A worker could not pack or unpack the work: ${error.message}` }),
  )
