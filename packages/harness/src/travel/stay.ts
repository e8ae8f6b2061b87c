import { Effect, Fiber, Latch, type Scope, Semaphore } from "effect"
import { type Capsule, type CapsuleError, DispatchParked, type Halt, isHalt, Journal } from "theseus-missions"
import type { Closed } from "../close.js"
import { refuse, type System, type SystemError } from "../machine.js"
import { isWithin } from "../paths.js"
import { runSetup } from "../proof/prepare.js"
import { Recorder } from "../proof/recorder.js"
import type { RepositoryMission } from "../repository-mission.js"
import { scratchFolder, sweepScratch } from "../review/scratch-workspace.js"
import { unconfined } from "../sandbox/unconfined.js"
import { systemFolders } from "../sandbox/visible-folders.js"
import { snapshotWork } from "../workspace/work.js"
import { openWorkspace, Workspace } from "../workspace/workspace.js"
import { receive, unpackBase, unpackWork } from "./arrive.js"
import { putBundle, shelfOf } from "./bundle.js"
import { type Leg, type Shipment, shipments, type TravellingSpec } from "./luggage.js"

/** How long a run that is told to stop lets a write go on. */
const grace = "60 seconds"

const mayMove =
  "This mission may move to another machine between two steps. The files that git tracks or would add move with it. Ignored files and your own commits do not."

/** One run of a mission on this machine. */
export interface Stay {
  readonly workspace: Workspace["Service"]
  /** Builds the folder from the Capsule as it is needed, and stores the result there. */
  readonly travelling: (mission: RepositoryMission) => RepositoryMission
  /** Belongs between each write and its `tool.result`, so that a result on record means that the effect travels. */
  readonly afterWrite: Effect.Effect<void, Halt, System | Workspace | Journal>
  /** When the run is interrupted, a write that is under way first reaches the record. */
  readonly gently: <A, E, R>(run: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R | Scope.Scope>
}

/**
 * A stay in a folder that starts empty and goes with the scope, so that no disk is ever trusted over the Capsule.
 * One that only ends or parks the mission runs no command, and so needs no sandbox.
 */
export const beginStay = Effect.fnUntraced(function* (
  id: string,
  spec: TravellingSpec,
  works: boolean,
): Effect.fn.Return<Stay, SystemError | CapsuleError, System | Capsule | Scope.Scope> {
  yield* Effect.ignore(sweepScratch())
  const opened = yield* openWorkspace(yield* scratchFolder(), works ? spec : { ...spec, sandbox: unconfined.name })
  // The sandbox shows a checkout at the user's path, which it cannot make in a system folder that it shows read-only.
  const root = systemFolders.some((folder) => isWithin(folder, spec.root)) ? "/repository" : spec.root
  const workspace = { ...opened, spec: { ...spec, root }, ...(!works && { sandbox: noCommands }) }
  yield* unpackBase(yield* shelfOf(id), workspace.vault, spec)

  const [writing, shipping] = [Semaphore.makeUnsafe(1), Semaphore.makeUnsafe(1)]
  const staying = Latch.makeUnsafe(true)
  let work: "absent" | "bare" | "set up" = "absent"

  const afterWrite = step(shipping.withPermit(shipWork()))

  // Setup can take minutes, and only the agent needs it.
  const setUpWork = Effect.gen(function* () {
    if (work === "set up") return
    work = "absent"
    const unprepared = yield* unpackWork((yield* latestWork()).tree, (checkout) => runSetup(checkout, "work"))
    work = unprepared ? "bare" : "set up"
    if (unprepared)
      return yield* new DispatchParked({ kind: "setup", message: `${unprepared.message}\n${unprepared.output}` })
  }).pipe(Effect.provideServiceEffect(Recorder, Journal), step)

  const ensureWork = Effect.gen(function* () {
    if (work !== "absent") return
    yield* unpackWork((yield* latestWork()).tree, () => Effect.void)
    work = "bare"
  }).pipe(step)

  // Only once it owns the mission does a run know which write was the last.
  const arrive = Effect.gen(function* () {
    yield* receive(yield* Journal, workspace.vault, yield* shipped("travel.work"))
  }).pipe(step)

  const travelling = (mission: RepositoryMission): RepositoryMission => ({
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
                ? staying.whenOpen(writing.withPermit(engine.call(call)))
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
        Effect.updateService(Workspace, (here) => ({ ...here, spec: { ...spec, root: here.vault.path } })),
        Effect.tap((closed) => step(shipResult(closed as Closed))),
      ),
  })

  const lastWrite = Effect.andThen(staying.close, Effect.timeoutOption(Effect.interruptible(writing.take(1)), grace))
  return {
    workspace,
    travelling,
    afterWrite,
    gently: (run) =>
      Effect.flatMap(Effect.forkScoped(run), (fiber) => Effect.onInterrupt(Fiber.join(fiber), () => lastWrite)),
  }
})

const noCommands = { ...unconfined, launch: () => refuse("sandbox", "Only a worker runs this mission's commands.") }

const shipped = (leg: Leg) => Journal.use((journal) => Effect.map(journal.recall(leg), (all) => shipments(all, leg)))

const latestWork = Effect.fnUntraced(function* () {
  const { spec, vault } = yield* Workspace
  return (yield* shipped("travel.work")).at(-1) ?? { commit: spec.base, tree: yield* vault.treeOf(spec.base) }
})

const ship = Effect.fnUntraced(function* (leg: Leg, commit: string, tree: string, known: string | null) {
  const journal = yield* Journal
  const bundle = yield* putBundle(journal, (yield* Workspace).vault.git, commit, known)
  yield* journal.record(leg, { commit, tree, bundle } satisfies Shipment)
})

const shipWork = Effect.fnUntraced(function* () {
  const { vault } = yield* Workspace
  const [last, now] = [yield* latestWork(), yield* snapshotWork()]
  if (!now || now.tree === last.tree) return
  yield* ship("travel.work", yield* vault.commit(now.tree, last.commit, "The work so far"), now.tree, last.commit)
})

/** With the base too, unless that is the user's HEAD: their repository has never held it. */
const shipResult = Effect.fnUntraced(function* ({ delivery }: Closed) {
  const { spec, vault } = yield* Workspace
  if (delivery) yield* ship("travel.result", delivery.commit, yield* vault.treeOf(delivery.commit), spec.head)
})

/** A fault of this machine says nothing about the work. */
const step = <A, R>(work: Effect.Effect<A, Halt | SystemError, R>): Effect.Effect<A, Halt, R> =>
  Effect.mapError(work, (error) =>
    isHalt(error)
      ? error
      : new DispatchParked({ kind: "worker", message: `A worker could not pack or unpack the work: ${error.message}` }),
  )
