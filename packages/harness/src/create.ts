import { join } from "node:path"
import { Effect, type Layer, type Scope } from "effect"
import {
  type Capsule,
  type CapsuleError,
  type LLMProvider,
  type MissionMismatch,
  queueMission,
  readMission,
} from "theseus-missions"
import { findMission } from "./archive.js"
import { chooseModel } from "./choose-model.js"
import { noWorkerModel } from "./crew/hosted.js"
import { gatherOffers } from "./crew/servers.js"
import { Machine, refuse, type Steps, type System, type SystemError } from "./machine.js"
import { type MissionView, viewOf } from "./mission-view.js"
import type { CreateOptions } from "./missions.js"
import type { Caller } from "./narrow.js"
import { encodeOptions, type MissionRequest } from "./options.js"
import { gatherRequest, makePlan, userDefaults } from "./plan.js"
import { termsOf } from "./repository-mission.js"
import type { Plan } from "./spec.js"
import { packBase, planToTravel } from "./travel/depart.js"
import { takeBase } from "./workspace/base.js"
import { removeTree } from "./workspace/process.js"
import { workAt } from "./workspace/work.js"
import { missionFolder, vaultPath } from "./workspace/workspace.js"

const gatherWithGoal = (asked: MissionRequest, caller?: Caller) =>
  Effect.filterOrFail(
    gatherRequest(asked, caller),
    ({ goal }) => goal !== undefined,
    () => refuse("usage", 'There is no goal. Give one, as in `theseus dispatch "GOAL"`, or a --file that has one.'),
  )

export const resolveRequest = Effect.fnUntraced(function* (asked: MissionRequest): Steps<MissionRequest> {
  const { repository, ...request } = yield* gatherWithGoal(asked)
  return encodeOptions({ ...request, repo: join(repository.root, repository.folder) })
})

export const defaultModel = Effect.fnUntraced(function* (
  injected: Layer.Layer<LLMProvider, unknown> | undefined,
): Steps<string, Scope.Scope> {
  const asked = (yield* Machine).env.THESEUS_MODEL?.trim() || (yield* userDefaults).model
  return (yield* chooseModel(asked, injected)).model
})

/** All that can be wrong with a request is found here, which creates nothing. */
export const planMission = Effect.fnUntraced(function* (
  asked: MissionRequest,
  { caller, hosted, pool = false }: CreateOptions,
  injected: Layer.Layer<LLMProvider, unknown> | undefined,
): Steps<Plan, Scope.Scope> {
  const request = yield* gatherWithGoal(asked, caller)
  const affordable = Effect.fnUntraced(function* (ref: string | undefined) {
    // For the pool, it is the workers that need the key and the sandbox.
    const { model, priced } = yield* Effect.catchIf(
      chooseModel(ref, injected),
      ({ message }) => pool && !hosted && ref !== undefined && /_(KEY|URL)\b|not on PATH/.test(message),
      () => Effect.succeed({ model: ref ?? "", priced: false }),
    )
    if (request["max-cost"] === undefined || priced) return model
    return yield* refuse("usage", `The price of ${model} is unknown, so --max-cost cannot hold. Use --max-tokens.`)
  })
  if (hosted) {
    if (request.holdout?.length)
      return yield* refuse("usage", "Whoever works outside the sandbox could read a holdout. Use `dispatch` instead.")
    const model = request.judge?.length ? yield* affordable(request.model) : noWorkerModel
    return { ...(yield* makePlan(request, model)), hosted }
  }

  const plan = yield* makePlan(pool ? { ...request, sandbox: "off" } : request, yield* affordable(request.model))
  for (const { name, model } of plan.roles) {
    if (model === null) continue
    yield* Effect.mapError(affordable(model), ({ message }) => refuse("config", `The role ${name}'s model: ${message}`))
  }
  const offers = yield* gatherOffers(request)
  if (!pool) return { ...plan, offers }
  return yield* planToTravel({ ...plan, offers, sandbox: request.sandbox === "off" ? "off" : "bubblewrap" })
})

/** Takes the base, and leaves the mission `queued`. */
export const createMission = Effect.fnUntraced(function* (
  plan: Plan,
  id: string,
  pool = false,
): Effect.fn.Return<MissionView, SystemError | CapsuleError | MissionMismatch, System | Capsule | Scope.Scope> {
  if (!/^[a-z\d-]{1,64}$/i.test(id)) return yield* refuse("usage", "An id is 1 to 64 letters, digits and dashes.")
  if (yield* readMission(id)) return yield* refuse("state", `Mission ${id} exists.`)
  if (pool) yield* Effect.uninterruptible(queueMission(termsOf(yield* packBase(plan, id)), id))
  else yield* queueHere(plan, id)
  return viewOf(yield* findMission(id))
})

const queueHere = Effect.fnUntraced(function* (plan: Plan, id: string) {
  const directory = yield* missionFolder(id)
  // A process that was killed while it created this id may have left half a base.
  yield* removeTree(directory)

  const workspace = plan.hosted ? join(workAt(directory).path, plan.folder) : null
  // Once the mission is opened the folder is its own, even if the caller has gone.
  const unopened = Effect.map(readMission(id), (mission) => mission === undefined)
  yield* takeBase(plan.root, vaultPath(directory)).pipe(
    Effect.flatMap((base) =>
      Effect.uninterruptible(queueMission(termsOf({ ...plan, ...base, kind: "repository", workspace }), id)),
    ),
    Effect.onError(() => Effect.ignore(Effect.when(removeTree(directory), unopened))),
  )
})
