import { dirname, join } from "node:path"
import { Effect, type Scope, Struct } from "effect"
import { type Capsule, type LLMProvider, newMissionId, type RuntimeBus } from "#core"
import { encodeOptions, type MissionRequest, type MissionView, type RetryRequest } from "#schemas"
import { Machine, type Vault, workAt } from "#workspace"
import { findMission } from "../archive.js"
import { chooseModel } from "../crew/choose-model.js"
import { gatherOffers } from "../crew/servers.js"
import { refuse, type Task, type TaskGen } from "../errors.js"
import { userDefaults } from "../option-files.js"
import { planForPool } from "../pool/depart.js"
import { isPooled } from "../pool/shipments.js"
import { follow } from "../review/follow.js"
import { MissionId, type Spec } from "../spec.js"
import { type LookUp, takeStart } from "../start.js"
import { endForRetry, ensureNotRunning } from "./end-for-retry.js"
import { takeGivenWork } from "./given-work.js"
import type { Caller } from "./narrow.js"
import { openingsOf } from "./openings.js"
import { type Gathering, gatherRequest, makePlan } from "./plan.js"
import { planCampaign } from "./plan-campaign.js"
import { queue } from "./queue.js"
import { isProvenFirst } from "./with-worker.js"
export interface CreateOptions {
  /** Of letters, digits and dashes, and not yet taken. */
  readonly id?: string | undefined
  /** A model may narrow what the user and the repository have configured, and never widen it. */
  readonly caller?: Caller | undefined
  /** Leaves it to the workers that share the store, with all that they need stored there. */
  readonly pool?: boolean | undefined
  /** No agent is run: the mission waits while the caller works in its `workspace`, and goes on after `submit`. */
  readonly hosted?: boolean | undefined
  /** The request is `prove`'s. */
  readonly proves?: boolean | undefined
  /** The request is `retry`'s, of the mission with this id. */
  readonly follows?: string | undefined
}

const gatherWithGoal = (asked: RetryRequest, options: Gathering) =>
  Effect.filterOrFail(
    gatherRequest(asked, options),
    ({ goal }) => goal !== undefined,
    () => refuse("usage", 'There is no goal. Give one, as in `theseus dispatch "GOAL"`, or a --file that has one.'),
  )

export const resolveRequest = (asked: RetryRequest, options: Gathering): Task<MissionRequest> =>
  Effect.flatMap(gatherWithGoal(asked, options), ({ repository, members, ...request }) =>
    Effect.map(openingsOf(request, repository.root), ({ mounts = [] }) =>
      encodeOptions({
        ...request,
        ...(request.mount && { mount: mounts }),
        ...(members && {
          missions: members.map(({ name, after, options }) => ({ name, after, ...encodeOptions(options) })),
        }),
        repo: join(repository.root, repository.folder),
      }),
    ),
  )

export const defaultModel: Task<LLMProvider, Scope.Scope> = Effect.gen(function* () {
  return yield* chooseModel((yield* Machine).env.THESEUS_MODEL?.trim() || (yield* userDefaults).model)
})

/** Finds what can be wrong with a request, and creates nothing. What it returns takes the base and queues the mission. */
export const planMission = Effect.fnUntraced(function* (
  asked: RetryRequest,
  options: CreateOptions & { readonly lookUp: LookUp },
): TaskGen<Task<MissionView, Capsule | RuntimeBus | Scope.Scope>, Scope.Scope> {
  const { id = newMissionId(), hosted = false, proves = false, pool = false } = options
  if (!/^[a-z\d-]{1,64}$/i.test(id)) return yield* refuse("usage", "An id is 1 to 64 letters, digits and dashes.")
  const { follows, lookUp } = options
  if (follows !== undefined) yield* Effect.flatMap(lookUp(follows), ensureNotRunning)
  const request = yield* gatherWithGoal(asked, options)
  const { given, feedback } = request
  const affordable = Effect.fnUntraced(function* (ref: string | undefined) {
    // For the pool, it is the workers that need the key and the sandbox.
    const { model, priced } = yield* Effect.catchIf(
      chooseModel(ref),
      (error) => pool && ref !== undefined && error._tag === "MissionsError" && error.lacks !== undefined,
      () => Effect.succeed({ model: ref ?? "", priced: false }),
    )
    if (request["max-cost"] === undefined || priced) return model
    return yield* refuse("usage", `The price of ${model} is unknown, so --max-cost cannot hold. Use --max-tokens.`)
  })
  if (hosted && request.holdout?.length)
    return yield* refuse("usage", "Whoever works outside the sandbox could read a holdout. Use `dispatch` instead.")

  // Work that exists can be proven again with no model at all.
  const lacksModel = Effect.match(chooseModel(request.model), {
    onSuccess: () => false,
    onFailure: (error) => error._tag === "MissionsError" && error.kind === "no-model",
  })
  const onlyProves =
    follows !== undefined && feedback === undefined && !pool && !request.judge?.length && (yield* lacksModel)
  const hasWorker = !hosted && !proves && !onlyProves
  const isChallenged = request.challenge !== false
  // A model that names a weak worker must not thereby name a weak challenger.
  const namesModels =
    options.caller === "model" &&
    [request.asked, ...(request.members ?? []).map(({ options }) => options)].some(({ model }) => model)
  const wanted =
    request.challenger ??
    (namesModels
      ? yield* Effect.match(defaultModel, { onSuccess: ({ model }) => model, onFailure: () => undefined })
      : undefined)
  const challenger = isChallenged && wanted !== undefined && (yield* affordable(wanted))
  const forChallenger = Effect.catch(affordable(request.model), (error) =>
    error._tag === "MissionsError" && error.kind === "no-model"
      ? Effect.succeed(false as const)
      : refuse(
          error._tag === "MissionsError" ? error.kind : "model",
          `${error.message} Only the challenger needs a model here, and --no-challenge goes without.`,
        ),
  )
  const model =
    hasWorker || request.judge?.length
      ? yield* affordable(request.model)
      : challenger || (isChallenged && (yield* forChallenger))
  const made = {
    ...(yield* makePlan(pool ? { ...request, sandbox: "off" } : request, model || (hosted ? "host" : "none"))),
    ...(challenger && { challenger }),
    ...(isChallenged && !model && { challenge: false, unchallenged: true as const }),
  }
  for (const { name, model } of hasWorker ? made.roles : []) {
    if (model === null) continue
    yield* Effect.mapError(affordable(model), ({ message }) => refuse("config", `The role ${name}'s model: ${message}`))
  }
  const plan = { ...made, hosted, offers: hasWorker ? yield* gatherOffers(request) : [] }
  const planned = pool
    ? yield* planForPool({ ...plan, sandbox: request.sandbox === "off" ? "off" : "bubblewrap" })
    : plan

  if (hosted && request.members)
    return yield* refuse("usage", "A campaign has agents of its own. Use `dispatch` instead.")
  const campaign = request.members && (yield* planCampaign(request, planned, options, affordable, pool))

  const specify = Effect.fnUntraced(function* (vault: Vault): TaskGen<Spec, Capsule | RuntimeBus | Scope.Scope> {
    if (given) return yield* takeGivenWork(planned, vault, given)
    const workspace = hosted ? join(workAt(dirname(vault.path)).path, plan.folder) : null
    const spec = { ...(yield* takeStart(planned, vault)), workspace, ...campaign }
    if (follows === undefined) return spec
    // Only once it has ended does a pool's mission have its work in one piece.
    const found = yield* findMission(follows)
    const old = isPooled(found.spec) ? yield* endForRetry(follows) : found
    const following = {
      ...spec,
      ...Struct.pick(old.spec, ["member", "unseen"]),
      follows: yield* follow(old, spec, vault, feedback),
    }
    // This fails, and says how to get one.
    if (onlyProves && !isProvenFirst(following)) yield* chooseModel(request.model)
    yield* endForRetry(follows)
    return following
  })
  return queue(MissionId.make(id), pool, specify)
})
