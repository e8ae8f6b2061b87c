import type { MissionView, Totals } from "#schemas"
import { dollars } from "./dates.js"
import { needsPerson, standingOf } from "./standing.js"

/** Whether an MCP host does the work in its own session, where Theseus sees no step of it. */
export const isHosted = ({ model, workspace }: MissionView): boolean => model === "host" || workspace !== null

/** Whether Claude Code or Codex does the work, under a login that has no price by the token. */
export const isOnLogin = ({ model }: MissionView): boolean => /^(claude-code|codex)(\/|$)/.test(model)

export const isUnpriced = (mission: MissionView): boolean =>
  isHosted(mission) || isOnLogin(mission) || (mission.usage.steps > 0 && mission.usage.costUsd === null)

/** For a row of a list. Empty while nothing has been spent. */
export const priceOf = (mission: MissionView): string =>
  isUnpriced(mission) ? "unpriced" : mission.usage.costUsd === null ? "" : dollars(mission.usage.costUsd)

export interface Tally extends Totals {
  readonly needsYou: number
  readonly inProgress: number
}

export const tally = (missions: ReadonlyArray<MissionView>): Tally => {
  const count = (holds: (mission: MissionView) => boolean) => missions.filter(holds).length
  // What a campaign has spent is what its missions have.
  const paid = missions.filter((mission) => !mission.missions)
  const known = paid.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0)
  const unpriced = paid.filter(isUnpriced).length
  return {
    needsYou: count(needsPerson),
    inProgress: count((mission) => standingOf(mission).group === "In progress"),
    proven: count(({ status }) => status === "done"),
    failed: count(({ status }) => status === "failed"),
    costUsd: known === 0 && unpriced > 0 ? null : known,
    unpriced,
    repos: [...new Set(missions.map(({ repo }) => repo))].sort(),
  }
}
