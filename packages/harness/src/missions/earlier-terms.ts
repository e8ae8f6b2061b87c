import { join, posix } from "node:path"
import { Effect, Glob, Predicate, Record, Struct } from "effect"
import { isAtLeast } from "#core"
import { encodeOptions, type MissionRequest, type Options } from "#schemas"
import { decodeOptions } from "../decode-options.js"
import type { Task, TaskGen } from "../errors.js"
import type { StoredMission } from "../mission-view.js"
import type { Spec } from "../spec.js"
import { defaultLimits } from "./narrow.js"

/** The options that a retry takes from the mission that it follows. */
export interface EarlierTerms {
  /** Its criteria, which hold unless something is configured or asked in their place. */
  readonly criteria: Options
  /** What its own request gave, which beats the configuration. */
  readonly asked: Options
}

const isGiven = (value: unknown) => Predicate.isNotNullish(value) && !(Array.isArray(value) && value.length === 0)

export const termsFollowing = Effect.fnUntraced(function* ({ spec }: StoredMission): TaskGen<EarlierTerms> {
  const criteria = { ...Struct.pick(spec, ["holdout", "judge", "measure"]), check: spec.inferred ? [] : spec.check }
  const asked = {
    // The working tree holds given work, so that cannot be its base.
    ...(spec.given && { base: spec.base }),
    ...(spec.asked ?? askedOfFormat1(spec)),
    goal: spec.goal,
    issue: spec.issue,
    repo: join(spec.root, spec.folder),
  }
  const given = (options: Record<string, unknown>) => decodeOptions(Record.filter(options, isGiven))
  return { criteria: yield* given(criteria), asked: yield* given(asked) }
})

export const requestOf = (mission: StoredMission): Task<MissionRequest> =>
  Effect.map(termsFollowing(mission), ({ criteria, asked }) => encodeOptions({ ...criteria, ...asked }))

/** That format stored only the result, so whatever is not a default is taken to have been asked for. */
const askedOfFormat1 = (spec: Spec): Record<string, unknown> => {
  const limits = {
    attempts: spec.attempts,
    "max-steps": spec.budget.steps,
    "max-tokens": spec.budget.tokens,
    "max-cost": spec.budget.costUsd ?? undefined,
    timeout: spec.budget.millis,
    "check-timeout": spec.checkTimeoutMillis,
  }
  return {
    ...Struct.pick(spec, ["holdout", "judge", "protect", "setup"]),
    ...encodeOptions(Record.filter(limits, (value, key) => value !== defaultLimits[key]) as Options),
    check: spec.inferred ? [] : spec.check,
    model: spec.model === "host" ? undefined : spec.model,
    require: spec.require === "judged" ? undefined : spec.require,
    "allow-edit": spec.allowEdit,
    "known-failing": spec.knownFailing,
    copy: spec.copied.map((path) => Glob.escape(posix.relative(`/${spec.folder}`, `/${path}`))),
    sandbox: spec.sandbox === "off" ? "off" : undefined,
    network: spec.network || undefined,
    "ask-before": spec.askBefore,
    "context-tokens": spec.contextTokens,
  }
}

/** What a model's retry starts from: it can add to these, and drop none. */
export const withAllCriteria = (standing: Options, { spec }: StoredMission): Options => {
  const kept = (["check", "holdout", "judge", "measure", "protect"] as const).map((key) => [
    key,
    [...new Set([...(spec[key] ?? []), ...(standing[key] ?? [])])],
  ])
  const { require = spec.require } = standing
  return {
    ...standing,
    ...Object.fromEntries(kept),
    require: isAtLeast(require, spec.require) ? require : spec.require,
  }
}
