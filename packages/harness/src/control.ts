import { Clock, Effect, FileSystem, identity, type Layer, Schedule, type Scope } from "effect"
import {
  type Capsule,
  type CapsuleError,
  type Command,
  type Halt,
  LLMProvider,
  type MissionMismatch,
  ModelRejected,
  RuntimeBus,
  type RuntimeBusRefused,
  runMission,
} from "theseus-missions"
import { findMission } from "./archive.js"
import { chooseModel } from "./choose-model.js"
import { databaseUrl } from "./choose-store.js"
import { noWorkerModel } from "./crew/hosted.js"
import { refuse, type Steps, type System, type SystemError } from "./machine.js"
import { isOver, type MissionView, type StoredMission, viewOf } from "./mission-view.js"
import { tellUser } from "./on-finish.js"
import { type RepositoryMission, repositoryMission } from "./repository-mission.js"
import type { Spec } from "./spec.js"
import { tryToBringHome } from "./travel/home.js"
import { travels } from "./travel/luggage.js"
import { beginStay, type Stay } from "./travel/stay.js"
import { ensureReopenable } from "./workspace/reopen.js"
import { asOwnerOf, missionFolder, openWorkspace } from "./workspace/workspace.js"

type Controlling = Effect.fn.Return<
  MissionView,
  SystemError | CapsuleError | MissionMismatch | RuntimeBusRefused,
  System | Scope.Scope | Capsule | RuntimeBus
>

type Model = Layer.Layer<LLMProvider, unknown> | undefined

/** Runs a mission from wherever it stands. One that is over, or that another process is running, is left as it is. */
export const runStored = Effect.fnUntraced(function* (prefix: string, model: Model): Controlling {
  const mission = yield* findMission(prefix)
  if (isOver(mission)) return viewOf(mission)
  return yield* takeUp(mission, mission.status === "cancelled" ? noModel : yield* modelOf(mission, model), model)
})

const modelOf = ({ spec }: StoredMission, model: Model) =>
  spec.model === noWorkerModel ? Effect.succeed(noModel) : chooseModel(spec.model, model)

export const haltStored = Effect.fnUntraced(function* (prefix: string, halt: Halt): Controlling {
  const stop = () => Effect.fail(halt)
  return yield* takeUp(yield* findMission(prefix), noModel, undefined, (mission) => ({
    ...mission,
    open: stop,
    verify: stop,
    dispatch: { ...mission.dispatch, run: stop },
  }))
})

/** A mission that is not the pool's runs in the folder where it was dispatched. */
const atHome = Effect.fnUntraced(function* (id: string, spec: Spec): Steps<Stay> {
  if (yield* isElsewhere(id, spec))
    return yield* refuse("state", `Mission ${id} has its files on the machine that dispatched it. Go on with it there.`)
  const workspace = yield* openWorkspace(yield* missionFolder(id), spec)
  return { workspace, travelling: identity, afterWrite: Effect.void, gently: identity }
})

const isElsewhere = Effect.fnUntraced(function* (id: string, spec: Spec) {
  if (travels(spec) || !(yield* databaseUrl)) return false
  return !(yield* (yield* FileSystem.FileSystem).exists(yield* missionFolder(id)))
})

const takeUp = Effect.fnUntraced(function* (
  { id, spec, subject }: StoredMission,
  provider: LLMProvider,
  model?: Model,
  alter: (mission: RepositoryMission) => RepositoryMission = identity,
): Controlling {
  const stay = yield* travels(spec) ? beginStay(id, spec, provider !== noModel) : atHome(id, spec)
  // `runMission` also returns for a mission that another process has just finished, and that one tells the user.
  let started = false
  yield* Effect.flatMap(repositoryMission({ model, afterWrite: stay.afterWrite }), (built) => {
    const mission = stay.travelling(built)
    const start = () => {
      started = true
      return mission.start()
    }
    return runMission({ ...alter(mission), start }, { id })
  }).pipe(
    Effect.provideService(LLMProvider, provider),
    asOwnerOf(stay.workspace),
    stay.gently,
    Effect.catchTags({
      CapsuleOwned: () => Effect.void,
      CapsuleUnavailable: ({ message }) =>
        refuse("interrupted", `${message} Nothing is lost. Mend that, then run \`theseus resume ${id}\`.`),
    }),
  )
  const mission = viewOf(yield* findMission(id))
  const isNews = mission.reason?.kind !== "host" && (mission.subject === null || mission.subject !== subject)
  if (started && isNews) yield* tellUser(mission)
  return mission
})

/** Closing a mission asks no model, so it must not need a key. */
const noModel: LLMProvider = {
  model: "none",
  priced: false,
  generate: () => new ModelRejected({ message: "The mission was cancelled." }),
}

export const sendCommand = Effect.fnUntraced(function* (prefix: string, command: Command, model: Model): Controlling {
  const mission = yield* findMission(prefix)
  if (command.type === "continue" && isOver(mission) && !travels(mission.spec)) {
    yield* ensureReopenable(mission)
    yield* modelOf(mission, model)
  }
  yield* (yield* RuntimeBus).send(mission.id, command)
  if (command.type !== "cancel") return viewOf(yield* findMission(mission.id))

  // The owner commits the work so far. Where there is none, that falls to the sender.
  const stopped = poll(mission.id, ({ status }) => status !== "running")
  const now = yield* Effect.timeoutOrElse(stopped, { duration: "30 seconds", orElse: () => findMission(mission.id) })
  if (!isOver(now) && !(yield* isElsewhere(now.id, now.spec))) yield* takeUp(now, noModel)
  return viewOf(yield* Effect.tap(findMission(mission.id), tryToBringHome))
})

/** The mission, once nobody is working on it: it has ended, waits for a person, or has lost its owner. */
export const settled = Effect.fnUntraced(function* (prefix: string): Controlling {
  const clock = yield* Clock.Clock
  // Whoever queues a mission takes it up within moments, unless they died in between.
  const patience = clock.currentTimeMillisUnsafe() + 10_000
  const isSettled = ({ status }: StoredMission) =>
    status === "queued" ? clock.currentTimeMillisUnsafe() > patience : status !== "running"
  return viewOf(yield* Effect.tap(poll(prefix, isSettled), tryToBringHome))
})

const poll = (id: string, until: (mission: StoredMission) => boolean) =>
  Effect.repeat(findMission(id), { until, schedule: Schedule.spaced("200 millis") })
