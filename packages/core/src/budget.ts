import { Duration, Schema } from "effect"
import { DispatchStopped } from "./halt.js"
import { ReplyUsage } from "./llm-provider.js"

/** What a mission may spend, over all its threads and resumes. */
export class Budget extends Schema.Opaque<Budget>()(
  Schema.Struct({
    /** Model replies. */
    steps: Schema.Finite,
    /** Input and output together. */
    tokens: Schema.Finite,
    /** Running time. Time spent waiting or interrupted does not count. */
    millis: Schema.Finite,
    costUsd: Schema.NullOr(Schema.Finite),
  }),
) {}

export interface BudgetDef {
  readonly steps?: number | undefined
  readonly tokens?: number | undefined
  readonly time?: Duration.Input | undefined
  readonly costUsd?: number | undefined
}

export class Usage extends Schema.Opaque<Usage>()(Schema.Struct({ steps: Schema.Int, ...ReplyUsage.fields })) {}

export const defineBudget = ({ steps = 200, tokens = 20e6, time = "60 minutes", costUsd }: BudgetDef = {}): Budget => {
  const budget = { steps, tokens, millis: Duration.toMillis(time), costUsd: costUsd ?? null }
  for (const [name, limit] of Object.entries(budget)) {
    if (limit !== null && !(limit > 0 && Number.isFinite(limit))) {
      throw new RangeError(`The budget's ${name} must be a finite number above 0, not ${limit}.`)
    }
  }
  return budget
}

export const nothingUsed: Usage = { steps: 0, inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: null }

export const addUsage = (total: Usage, more: Usage): Usage => ({
  steps: total.steps + more.steps,
  inputTokens: total.inputTokens + more.inputTokens,
  outputTokens: total.outputTokens + more.outputTokens,
  cachedTokens: total.cachedTokens + more.cachedTokens,
  costUsd: total.steps === 0 ? more.costUsd : addCost(total.costUsd, more.costUsd),
  ...((total.estimated || more.estimated) && { estimated: true }),
})

const addCost = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b)

/** Why the model may not be asked again, if it may not. `steps` are those that count against this budget's. */
export const exhausted = (budget: Budget, used: Usage, steps: number): DispatchStopped | undefined => {
  if (steps >= budget.steps) return outOf(budget.steps === 1 ? "1 step" : `${budget.steps} steps`)
  if (used.inputTokens + used.outputTokens >= budget.tokens) return outOf(`${budget.tokens} tokens`)
  if (budget.costUsd === null || used.steps === 0) return undefined
  if (used.costUsd === null) {
    return new DispatchStopped({
      kind: "budget",
      message: "The model's price is unknown, so a cost budget cannot hold.",
    })
  }
  return used.costUsd >= budget.costUsd ? outOf(`$${budget.costUsd}`) : undefined
}

export const outOfTime = (budget: Budget): DispatchStopped => outOf(Duration.format(Duration.millis(budget.millis)))

const outOf = (limit: string): DispatchStopped =>
  new DispatchStopped({ kind: "budget", message: `The budget of ${limit} is used up.` })
