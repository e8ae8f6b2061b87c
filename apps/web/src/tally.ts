import type { Mission } from "theseus-missions/api"
import { type Reviewed, standingOf } from "./standing.js"
import { dollars } from "./wording.js"

/** Whether an MCP host does the work in its own session, where Theseus sees no step of it. */
export const isHosted = ({ model, workspace }: Mission): boolean => model === "host" || workspace !== null

/** Whether Claude Code or Codex does the work, under a login that has no price by the token. */
export const isOnLogin = ({ model }: Mission): boolean => /^(claude-code|codex)(\/|$)/.test(model)

export const isUnpriced = (mission: Mission): boolean =>
  isHosted(mission) || isOnLogin(mission) || (mission.usage.steps > 0 && mission.usage.costUsd === null)

/** For a row of a list. Empty while nothing has been spent. */
export const priceOf = (mission: Mission): string =>
  isUnpriced(mission) ? "unpriced" : mission.usage.costUsd === null ? "" : dollars(mission.usage.costUsd)

export interface Tally {
  readonly needsYou: number
  readonly inProgress: number
  readonly proven: number
  readonly failed: number
  /** What is known to have been spent, or `null` when that is nothing and some missions are `unpriced`. */
  readonly costUsd: number | null
  readonly unpriced: number
}

export const tally = (missions: ReadonlyArray<Reviewed>): Tally => {
  const count = (holds: (mission: Reviewed) => boolean) => missions.filter(holds).length
  const known = missions.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0)
  const unpriced = count(isUnpriced)
  return {
    needsYou: count((mission) => standingOf(mission).group === "Needs you"),
    inProgress: count((mission) => standingOf(mission).group === "In progress"),
    proven: count(({ status }) => status === "done"),
    failed: count(({ status }) => status === "failed"),
    costUsd: known === 0 && unpriced > 0 ? null : known,
    unpriced,
  }
}
