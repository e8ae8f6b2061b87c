import { Array as Arr, Effect, type Scope, Struct } from "effect"
import { isHalt, LLMProvider } from "#core"
import type { Recorder } from "#proof"
import { type CampaignPlan, keysOf, type PlanRequest, planOptions } from "#schemas"
import { writeCampaign } from "../campaign/planner.js"
import { chooseModel } from "../crew/choose-model.js"
import { decodeOptions } from "../decode-options.js"
import { type Failure, refuse, type Task, type TaskGen } from "../errors.js"
import { planForPool } from "../pool/depart.js"
import { provingIn, scratchWorkspace } from "../review/scratch-workspace.js"
import { type Member, ownTerms, type Plan, type Spec } from "../spec.js"
import type { LookUp } from "../start.js"
import { refuseOutsideHoldouts } from "./holdout-files.js"
import { narrow } from "./narrow.js"
import { type GatheredRequest, type Gathering, gatherRequest, makePlan, termsIn } from "./plan.js"

const longest = 500 * 3600e3

/** Plans each of a campaign's missions as if it were dispatched alone, so that any fault is found before one runs. */
export const planCampaign = Effect.fnUntraced(function* (
  request: GatheredRequest,
  whole: Plan,
  { caller }: Gathering,
  affordable: (model: string | undefined) => Task<string, Scope.Scope>,
  pool: boolean,
): TaskGen<Pick<Spec, "campaign" | "budget" | "holdout" | "holdoutFiles">, Scope.Scope> {
  const members: Array<Member> = []
  for (const { name, after, options } of request.members ?? []) {
    const plan = Effect.gen(function* () {
      if (caller === "model") yield* refuseOutsideHoldouts(request.repository, options)
      const own = caller === "model" ? yield* narrow(request, options) : { ...request, ...options }
      const asked = { ...request.asked, ...Struct.pick(own, Struct.keys(options)) }
      const terms = yield* termsIn(
        { ...request, ...own, asked },
        yield* affordable(own.model),
        whole.inferred ? whole.check : undefined,
      )
      if (pool) yield* planForPool({ ...whole, ...terms })
      return Struct.pick({ ...whole, ...terms }, ownTerms)
    })
    const named = (error: Failure) =>
      error._tag === "MissionsError" ? refuse(error.kind, `The mission ${name}: ${error.message}`) : error
    members.push({ name, after, terms: yield* Effect.mapError(plan, named) })
  }

  // A limit that nobody has set is what its missions have between them.
  const sum = (key: "steps" | "tokens" | "millis") => members.reduce((total, { terms }) => total + terms.budget[key], 0)
  const holdouts = new Map(members.flatMap(({ terms }) => Arr.zip(terms.holdout, terms.holdoutFiles)))
  return {
    campaign: { members, parallel: request.parallel ?? 4 },
    budget: {
      steps: request["max-steps"] ?? sum("steps"),
      tokens: request["max-tokens"] ?? sum("tokens"),
      millis: request.timeout ?? Math.min(sum("millis"), longest),
      costUsd: whole.budget.costUsd,
    },
    // So that its gate and its sandbox hide them all.
    holdout: [...holdouts.keys()],
    holdoutFiles: [...holdouts.values()],
  }
})

/** `plan`: a campaign for a goal, as a file's text. */
export const proposeCampaign = Effect.fnUntraced(function* (
  asked: PlanRequest,
  lookUp: LookUp,
): TaskGen<CampaignPlan, Recorder | Scope.Scope> {
  if (!(yield* decodeOptions(asked, undefined, keysOf(planOptions))).goal)
    return yield* refuse("usage", 'There is no goal. Give one, as in `theseus plan "GOAL"`.')
  const request = yield* gatherRequest(asked, { lookUp })
  const model = yield* chooseModel(request.model)
  const { spec, workspace } = yield* scratchWorkspace(yield* makePlan(request, model.model))
  return yield* writeCampaign().pipe(
    Effect.provideService(LLMProvider, model),
    provingIn(workspace, spec),
    Effect.mapError((error) => (isHalt(error) ? refuse("model", `No plan was made. ${error.message}`) : error)),
  )
})
