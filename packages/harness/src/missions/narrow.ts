import { Effect } from "effect"
import { defineBudget, isAtLeast } from "#core"
import { keysOf, missionOptions, type Options, type OptionTable } from "#schemas"
import { type MissionsError, refuse } from "../errors.js"

export type Caller = "person" | "model"

const budget = defineBudget()

export const defaultLimits = {
  attempts: 3,
  "max-steps": budget.steps,
  "max-tokens": budget.tokens,
  "max-cost": Number.POSITIVE_INFINITY,
  timeout: budget.millis,
  "check-timeout": 600_000,
} as const

const excuses = ["allow-edit", "known-failing"] as const

const additive = ["check", "holdout", "judge", "measure", "protect", "test-report", "ask-before", ...excuses] as const

/** What a model asked for, on top of what stands configured: it may add criteria and lower limits, and no more. */
export const narrow = Effect.fnUntraced(function* (
  standing: Options,
  asked: Options,
  table: OptionTable = missionOptions,
): Effect.fn.Return<Options, MissionsError> {
  const forbid = (what: string) => refuse("forbidden", `${what} Only the user can change that, in their config.yaml.`)
  const usersOwn = keysOf(table).filter((key) => !keysOf(table, "model").includes(key))
  for (const key of usersOwn) if (asked[key] !== undefined) return yield* forbid(`"${key}" is the user's to set.`)
  for (const key of Object.keys(defaultLimits) as Array<keyof typeof defaultLimits>) {
    const limit = standing[key] ?? defaultLimits[key]
    const shown = key.endsWith("timeout") ? `${limit / 1000}s` : limit
    if ((asked[key] ?? 0) > limit) return yield* forbid(`"${key}" may be at most ${shown}.`)
  }
  const least = standing.require ?? "preserved"
  if (asked.require && !isAtLeast(asked.require, least)) return yield* forbid(`"require" must be at least ${least}.`)
  const hasCriteria = [standing.check, standing.holdout, standing.protect, standing.measure, standing.judge].some(
    (list) => list?.length,
  )
  for (const key of excuses) {
    if (hasCriteria && asked[key]?.length)
      return yield* forbid(`"${key}" would weaken the criteria that are configured.`)
  }

  const joined = additive.map((key) => [key, [...(standing[key] ?? []), ...(asked[key] ?? [])]])
  return { ...standing, ...asked, ...Object.fromEntries(joined) }
})
