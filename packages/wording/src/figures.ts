import type { Usage } from "#core"
import type { ProofEvents } from "#schemas"

const compact = (count: number) =>
  count < 1e3 ? `${count}` : count < 1e6 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(2)}M`

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

export const clock = (millis: number): string => {
  const seconds = Math.round(millis / 1000)
  if (seconds < 60) return `${seconds}s`
  const minutes = Math.floor(seconds / 60)
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`
}

export const cost = ({ costUsd }: Usage): string =>
  costUsd === null ? "cost unknown" : `$${costUsd.toFixed(costUsd < 0.1 ? 3 : 2)}`

export const spending = (usage: Usage, millis: number): string =>
  [
    clock(millis),
    `${compact(usage.inputTokens + usage.outputTokens)} tokens`,
    ...(usage.steps > 0 ? [cost(usage)] : []),
  ].join(" · ")

/** Where a command of the proof runs. */
export const stages: Record<ProofEvents["proof.command"]["stage"], string> = {
  base: "on the base",
  "as-yours": "on the base, with more of your set-up",
  work: "in the agent's clone",
  delivered: "on the work",
  "put-back": "with the base's tests put back",
  confirm: "on the base again",
  "new-tests": "with the new tests on the base",
  canary: "with a test file made to fail",
  merged: "on the merged tree",
  "probe-work": "on the work, for the challenger",
  "probe-base": "on the base, for the challenger",
  review: "in the challenger's checkout",
  "measure-base": "to measure the base",
  "measure-work": "to measure the work",
}
