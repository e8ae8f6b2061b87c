import { Clock, Context, Effect, FileSystem, identity, Schedule, type Scope } from "effect"
import {
  Capsule,
  type Command,
  DispatchParked,
  type Halt,
  LLMProvider,
  ModelRejected,
  RuntimeBus,
  readMission,
  runMission,
} from "#core"
import { Lanes, lanesFor } from "#proof"
import { isOver, type MissionView } from "#schemas"
import { asOwnerOf, Machine, type System, WorkingCopy, workAt } from "#workspace"
import { findMission } from "../archive.js"
import { halt } from "../bad-luck.js"
import { asCampaign } from "../campaign/campaign.js"
import type { Members } from "../campaign/conduct.js"
import { chooseModel } from "../crew/choose-model.js"
import { workerDispatch } from "../crew/worker.js"
import { type Answer, refuse, type Task, type TaskGen } from "../errors.js"
import { holdFolders, missionFolder, workspaceOf } from "../folders.js"
import { drawOn, SharedBudget, showMission } from "../members.js"
import type { StoredMission } from "../mission-view.js"
import { tryToBringHome } from "../pool/home.js"
import { type Placement, placeHere } from "../pool/placement.js"
import { isPooled } from "../pool/shipments.js"
import { CurrentSpec, type MissionId, type RepositoryMission, type Spec } from "../spec.js"
import { databaseUrl } from "./choose-store.js"
import { withGivenWork } from "./given-work.js"
import { withHeadStart } from "./head-start.js"
import { tellUser } from "./on-finish.js"
import { queue } from "./queue.js"
import { ensureReopenable } from "./reopen.js"
import { repositoryMission } from "./repository-mission.js"
import { isProvenFirst, withWorker } from "./with-worker.js"

type Controlling = TaskGen<MissionView, Scope.Scope | Capsule | RuntimeBus>

export interface RunOptions {
  /** Has a campaign's missions run by somebody else, such as a queue. By default they run in this process. */
  readonly delegate?: ((id: string) => Answer<unknown>) | undefined
}

/** Runs a mission from wherever it stands. One that is over, or that another process is running, is left as it is. */
export const runStored = Effect.fnUntraced(function* (prefix: string, options: RunOptions = {}): Controlling {
  const mission = yield* findMission(prefix)
  if (isOver(mission)) return yield* showMission(mission)
  return yield* takeUp(mission, mission.status === "cancelled" ? noModel : yield* modelOf(mission), options)
})

/** Where Theseus runs no worker, only a reviewer needs one. */
const modelOf = ({ spec }: StoredMission) =>
  spec.campaign || ((spec.hosted || spec.given || spec.model === "none") && spec.judge.length === 0 && !spec.challenge)
    ? Effect.succeed(noModel)
    : chooseModel(spec.model)

export const haltStored = Effect.fnUntraced(function* (prefix: string, halt: Halt): Controlling {
  const stop = () => Effect.fail(halt)
  return yield* takeUp(yield* findMission(prefix), noModel, {
    alter: (mission) => ({
      ...mission,
      open: stop,
      verify: stop,
      dispatch: { ...mission.dispatch, run: stop },
    }),
  })
})

/** A mission that is not the pool's runs in the folder where it was dispatched. */
const atHome = Effect.fnUntraced(function* (id: MissionId, spec: Spec): TaskGen<Placement> {
  if (yield* isElsewhere(id, spec))
    return yield* refuse("state", `Mission ${id} has its files on the machine that dispatched it. Go on with it there.`)
  const workspace = yield* workspaceOf(yield* missionFolder(id), spec)
  return { workspace, spread: identity, afterWrite: Effect.void, finishingWrites: identity }
})

const isElsewhere = Effect.fnUntraced(function* (id: MissionId, spec: Spec) {
  if (isPooled(spec) || !(yield* databaseUrl)) return false
  return !(yield* (yield* FileSystem.FileSystem).exists(yield* missionFolder(id)))
})

const takeUp = Effect.fnUntraced(function* (
  { id, spec, subject, ...before }: StoredMission,
  provider: LLMProvider,
  { delegate, alter }: RunOptions & { readonly alter?: (mission: RepositoryMission) => RepositoryMission } = {},
): Controlling {
  const placement = yield* isPooled(spec)
    ? placeHere(id, spec, provider !== noModel || (!!spec.campaign && !alter && before.status !== "cancelled"))
    : atHome(id, spec)
  // Taken here, since all that follows is this mission's own.
  const outside = yield* Effect.context<System | Capsule | RuntimeBus>()
  const machine = Effect.provide(Context.pick(Machine, Capsule, RuntimeBus)(outside))
  const members: Members = {
    make: (id, specify) => machine(queue(id, isPooled(spec), specify)),
    run: (id) => machine(isPooled(spec) ? Effect.void : delegate ? delegate(id) : runMember(id)),
    send: (id, command) => machine(sendCommand(id, command, false)),
  }
  const drawn = spec.member ? drawOn(spec.member.campaign) : Effect.undefined
  const sharedBudget = drawn.pipe(
    Effect.catch(halt),
    Effect.flatMap((stop) => stop ?? Effect.void),
    Effect.provide(outside),
  )
  // `runMission` also returns for a mission that another process has just finished, and that one tells the user.
  let started = false
  yield* Effect.gen(function* () {
    const proving = repositoryMission(spec)
    const worked =
      spec.given || spec.campaign
        ? proving
        : yield* withHeadStart(withWorker(proving, spec, yield* workerDispatch(placement.afterWrite)))
    const placed = spec.campaign ? yield* asCampaign(proving, spec.campaign, members) : placement.spread(worked)
    const mission = spec.given || isProvenFirst(spec) ? withGivenWork(placed) : placed
    const start = () => {
      started = true
      return mission.start()
    }
    return yield* runMission({ ...(alter?.(mission) ?? mission), start }, { id })
  }).pipe(
    Effect.provideService(LLMProvider, provider),
    Effect.provideService(CurrentSpec, spec),
    Effect.provideService(Lanes, lanesFor(placement.workspace, spec)),
    Effect.provideService(SharedBudget, sharedBudget),
    Effect.provideService(WorkingCopy, workAt(placement.workspace.directory)),
    asOwnerOf(placement.workspace),
    placement.finishingWrites,
    Effect.catchTags({
      CapsuleOwned: () => Effect.void,
      CapsuleUnavailable: ({ message }) =>
        refuse("interrupted", `${message} Nothing is lost. Mend that, then run \`theseus resume ${id}\`.`),
    }),
  )
  const mission = yield* showMission(yield* findMission(id))
  const { reason, resumesAt, usage } = mission
  const waitsOn = resumesAt !== null && reason?.kind === before.reason?.kind && usage.steps === before.usage.steps
  const isNews = reason?.kind !== "host" && !waitsOn && (mission.subject === null || mission.subject !== subject)
  // A campaign speaks for its missions.
  if (started && isNews && !spec.member) yield* tellUser(mission)
  return mission
})

/** What stands in one mission's way holds up only that one. */
const runMember = (id: string): Task<unknown, Scope.Scope | Capsule | RuntimeBus> =>
  Effect.catchIf(
    runStored(id),
    (error) => error._tag === "MissionsError" && error.kind !== "interrupted",
    ({ message }) => haltStored(id, new DispatchParked({ kind: "provider", message })),
  )

/** Closing a mission asks no model, so it must not need a key. */
const noModel: LLMProvider = {
  model: "none",
  priced: false,
  generate: () => new ModelRejected({ message: "The mission was cancelled." }),
}

export const sendCommand = Effect.fnUntraced(function* (prefix: string, command: Command, wakes = true): Controlling {
  const mission = yield* findMission(prefix)
  if (command.type === "steer" && (mission.spec.given || mission.spec.campaign))
    return yield* refuse("state", `Mission ${mission.id} has no agent to steer.`)
  if (command.type === "continue" && !command.text !== !!mission.spec.campaign)
    return yield* refuse(
      "usage",
      command.text
        ? "A campaign has no agent to tell. Continue it with no text, after `theseus retry` of its missions."
        : "Say what the agent should do now.",
    )
  if (command.type === "continue") return yield* reopen(mission, command)
  yield* (yield* RuntimeBus).send(mission.id, command)
  // A campaign that waits for this mission can go on with it.
  const campaign =
    wakes &&
    mission.spec.member &&
    !["steer", "pause"].includes(command.type) &&
    (yield* readMission(mission.spec.member.campaign))
  if (campaign && campaign.reason?.kind === "missions")
    yield* Effect.ignore((yield* RuntimeBus).send(campaign.id, { type: "resume" }))
  if (command.type !== "cancel") return yield* showMission(yield* findMission(mission.id))

  // The owner commits the work so far. Where there is none, that falls to the sender.
  const stopped = poll(mission.id, ({ status }) => status !== "running")
  const now = yield* Effect.timeoutOrElse(stopped, { duration: "30 seconds", orElse: () => findMission(mission.id) })
  if (!isOver(now) && !(yield* isElsewhere(now.id, now.spec))) yield* takeUp(now, noModel)
  return yield* showMission(yield* Effect.tap(findMission(mission.id), tryToBringHome))
})

/** Returns once the mission is open again, and so safe from `gc` and `discard`. */
const reopen = Effect.fnUntraced(function* (mission: StoredMission, command: Command): Controlling {
  const { id, endedAt, spec } = mission
  if (isOver(mission) && !isPooled(spec)) {
    yield* holdFolders
    yield* ensureReopenable(mission)
    yield* modelOf(mission)
  }
  yield* (yield* RuntimeBus).send(id, command)
  // The owner that closed it may not have let go yet, and records the command when it does.
  const late = () =>
    refuse("state", `Mission ${id} is held by a process that does not answer. It reopens when that goes on.`)
  const reopened = poll(id, (now) => now.endedAt !== endedAt)
  return yield* showMission(yield* Effect.timeoutOrElse(reopened, { duration: "30 seconds", orElse: late }))
})

/** The mission, once nobody is working on it: it has ended, waits for a person, or has lost its owner. */
export const settled = Effect.fnUntraced(function* (prefix: string): Controlling {
  const clock = yield* Clock.Clock
  // Whoever queues a mission takes it up within moments, unless they died in between.
  const patience = clock.currentTimeMillisUnsafe() + 10_000
  const isSettled = ({ status }: StoredMission) =>
    status === "queued" ? clock.currentTimeMillisUnsafe() > patience : status !== "running"
  return yield* showMission(yield* Effect.tap(poll(prefix, isSettled), tryToBringHome))
})

const poll = (id: string, until: (mission: StoredMission) => boolean) =>
  Effect.repeat(findMission(id), { until, schedule: Schedule.spaced("200 millis") })
