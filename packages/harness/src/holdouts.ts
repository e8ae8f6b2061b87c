import type { MissionView } from "./mission-view.js"

/** The mission for others to read, with each holdout's command and output hidden, so that it can be used again. */
export const withoutHoldouts = (mission: MissionView): MissionView => {
  const { criteria, reason, notes } = mission
  const holdouts = criteria.filter(({ kind }) => kind === "holdout")
  // Longest first, since one command may be the start of another.
  const unnamed = (text: string) =>
    holdouts
      .toSorted((a, b) => b.name.length - a.name.length)
      .reduce((rest, holdout) => rest.replaceAll(holdout.name, `holdout ${holdouts.indexOf(holdout) + 1}`), text)
  return {
    ...mission,
    criteria: criteria.map((one) => ({
      ...one,
      name: unnamed(one.name),
      detail: holdouts.includes(one) ? "" : one.detail,
    })),
    reason: reason && { ...reason, message: unnamed(reason.message) },
    notes: notes.map(unnamed),
  }
}
