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
import { Machine, refuse, type Steps, type System, type SystemError } from "./machine.js"
import { type MissionView, viewOf } from "./mission-view.js"
import type { Caller } from "./narrow.js"
import { encodeOptions, type MissionRequest } from "./options.js"
import { gatherRequest, makePlan, userDefaults } from "./plan.js"
import { termsOf } from "./repository-mission.js"
import type { Plan } from "./spec.js"
import { packBase, planToTravel } from "./travel/depart.js"
import { takeBase } from "./workspace/base.js"
import { removeTree } from "./workspace/process.js"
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
  caller: Caller | undefined,
  injected: Layer.Layer<LLMProvider, unknown> | undefined,
  pool = false,
): Steps<Plan, Scope.Scope> {
  const request = yield* gatherWithGoal(asked, caller)
  // For the pool, it is the workers that need the key and the sandbox.
  const { model, priced } = yield* Effect.catchIf(
    chooseModel(request.model, injected),
    ({ message }) => pool && request.model !== undefined && /_(KEY|URL)\b/.test(message),
    () => Effect.succeed({ model: request.model ?? "", priced: false }),
  )
  if (request["max-cost"] !== undefined && !priced)
    return yield* refuse("usage", `The price of ${model} is unknown, so --max-cost cannot hold. Use --max-tokens.`)
  if (!pool) return yield* makePlan(request, model)
  const plan = yield* makePlan({ ...request, sandbox: "off" }, model)
  return yield* planToTravel(request.sandbox === "off" ? plan : { ...plan, sandbox: "bubblewrap" })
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

  // Once the mission is opened the folder is its own, even if the caller has gone.
  const unopened = Effect.map(readMission(id), (mission) => mission === undefined)
  yield* takeBase(plan.root, vaultPath(directory)).pipe(
    Effect.flatMap((base) =>
      Effect.uninterruptible(queueMission(termsOf({ ...plan, ...base, kind: "repository" }), id)),
    ),
    Effect.onError(() => Effect.ignore(Effect.when(removeTree(directory), unopened))),
  )
})
