import { type CapsuleEvent, dataIn, known } from "#core"
import { Description } from "#schemas"
import { plain, titleOf } from "#wording"
import type { Tree } from "#workspace"
import { verdictTrailer } from "./folders.js"
import type { Spec } from "./spec.js"
/** How the worker last worded the commit, or else how the mission before it did. */
export const descriptionIn = ({ follows }: Spec, events: ReadonlyArray<CapsuleEvent>): Description | undefined =>
  dataIn(events, "change.described", Description).at(-1) ?? follows?.description

/** The message for a mission's work. Its trailers name the tree, so a copy that has been changed claims nothing. */
export const commitMessage = (spec: Spec, events: ReadonlyArray<CapsuleEvent>, tree: Tree): string => {
  const goal = plain(spec.goal.trim())
  const title = titleOf(goal, 72)
  const { subject, body = "" } = descriptionIn(spec, events) ?? {
    subject: title,
    body: title === goal || spec.issue ? "" : goal,
  }
  const words = [subject, body.trim()].filter(Boolean).map(plain).join("\n\n")
  const verdict = events.map(known).findLast((event) => event.type === "mission.verdict")
  const trailers = verdict && [
    `Theseus-Mission: ${verdict.missionId}`,
    `Theseus-Status: ${verdict.data.status} (${verdict.data.reason?.kind ?? verdict.data.evidence})`,
    `Theseus-Tree: ${tree}`,
    `${verdictTrailer}: ${verdict.hash}`,
  ]
  // Git would take such a line for the end of the message, or a reader take it for a trailer of Theseus's.
  return `${words.replace(/^(?=---|diff -|Index: |\S+ -+ >8|Theseus-\w+:)/gim, " ")}\n\n${trailers?.join("\n") ?? ""}\n`
}
