import type { Status } from "#core"
import type { MemberView, MissionView } from "#schemas"
import { moment } from "./dates.js"

// How a mission is put to a person, in the browser and in `theseus watch` alike.

export const groups = ["Needs you", "In progress", "Ended"] as const

export type Tone = "good" | "bad" | "attention" | "active" | "quiet"

export type Sign = Tone | "question" | "approval" | "paused" | "queued" | "quota" | "host" | "interrupted"

export interface Standing {
  readonly group: (typeof groups)[number]
  readonly tone: Tone
  readonly sign: Sign
  readonly label: string
  /** For a mission that stands still: what it waits for, and what a person can do about that. */
  readonly advice?: string
}

type Judged = Pick<MissionView, "status" | "reason"> &
  Partial<Pick<MissionView, "resumesAt" | "pooled" | "review" | "unattended">>

export const unfinished: ReadonlyArray<Status> = ["waiting", "interrupted", "running", "queued"]

const needsYou = (label: string, advice: string, sign: Sign = "attention"): Standing => ({
  group: "Needs you",
  tone: "attention",
  sign,
  label,
  advice,
})

const inProgress = (label: string, advice: string, sign: Sign, tone: Tone = "quiet"): Standing => ({
  group: "In progress",
  tone,
  sign,
  label,
  advice,
})

const plainly = (group: Standing["group"], label: string, tone: Tone): Standing => ({ group, label, tone, sign: tone })

const byStatus: Record<Status, Standing> = {
  done: plainly("Ended", "Proven", "good"),
  failed: plainly("Ended", "Failed", "bad"),
  cancelled: plainly("Ended", "Cancelled", "quiet"),
  unverified: plainly("Needs you", "Unverified", "attention"),
  running: plainly("In progress", "Running", "active"),
  interrupted: needsYou("Interrupted", "Its process has gone. Nothing is lost: resume it to go on.", "interrupted"),
  waiting: needsYou("Waiting", "Something stands in its way. Mend that, then resume it."),
  queued: inProgress("Queued", "It starts when a slot is free.", "queued"),
}

const byWait: Partial<Record<string, Standing>> = {
  question: needsYou("Question", "The agent waits for your answer.", "question"),
  approval: needsYou("Approval", "The agent waits for you to allow this one call.", "approval"),
  paused: needsYou("Paused", "It does nothing until you resume it.", "paused"),
  host: inProgress("With host", "Your own agent does the work. The verdict comes when it submits.", "host", "active"),
  missions: needsYou("Held up", "One of its missions waits for you."),
  config: needsYou("Bad config", "A rule or an MCP server cannot be loaded. Mend that, then resume it."),
  provider: needsYou("No model", "Its model cannot be used. Mend that, then resume it."),
  sandbox: needsYou("No sandbox", "A worker has no sandbox to run it in. Give it one, then resume it."),
  worker: needsYou("Pool fault", "The pool could not run it. Look at the workers' logs, then resume it."),
  setup: needsYou("Setup fails", "Its setup command fails on a worker. Mend that, then resume it."),
  disk: needsYou("Disk full", "The disk is full. Free some space, then resume it."),
  repository: needsYou("No repository", "Its repository cannot be reached. Mend that, then resume it."),
  system: needsYou("Machine fault", "Something on this machine stopped it. Mend that, then resume it."),
}

const noWorker = needsYou("No worker", "It starts once a worker of the pool is up.")

const ready = needsYou("Ready", "It waits for nothing more, but no process runs it. Resume it to go on.", "paused")

export const standingOf = ({ status, reason, resumesAt, pooled, review, unattended }: Judged): Standing => {
  if (status === "unverified" && review) return { ...byStatus.unverified, group: "Ended" }
  if (!unfinished.includes(status)) return byStatus[status]
  if (status !== "waiting" && reason?.kind === "worker") return noWorker
  // A pool takes up by itself whatever can go on.
  if (status !== "waiting") return byStatus[pooled && status === "interrupted" ? "queued" : status]
  if (!resumesAt) return byWait[reason?.kind ?? ""] ?? byStatus.waiting
  if (reason?.kind === "paused" || Date.parse(resumesAt) <= Date.now()) return pooled ? byStatus.queued : ready
  const [label, when] =
    reason?.kind === "quota"
      ? ["On quota", `The model's usage limit lifts at ${moment(resumesAt)}.`]
      : ["Held up", `It can be tried again at ${moment(resumesAt)}.`]
  if (unattended) return needsYou(label, `${when} No process is waiting for that, so resume it.`, "quota")
  return inProgress(
    label,
    `${when} ${pooled ? "The pool goes on with it then." : "It goes on by itself then."}`,
    "quota",
  )
}

export const needsPerson = (mission: Judged): boolean => standingOf(mission).group === "Needs you"

/** Whether its work may be taken as it is: it is proven, or a person has looked at the doubt. */
export const isCleared = ({ status, review }: Pick<Judged, "status" | "review">): boolean =>
  status === "done" || (status === "unverified" && (review === "accepted" || review === "applied"))

export const reviews: Record<NonNullable<MissionView["review"]>, string> = {
  accepted: "You have accepted it, so it is applied as proven work is.",
  applied: "It has been applied.",
  dismissed: "You have dismissed it, so it no longer counts as needing you.",
  superseded: "A retry has taken its place.",
}

/** Whether its reason's message tells a person more than the advice does. A host's is only its brief. */
export const hasCause = ({ reason }: Judged): boolean =>
  reason !== null && !["host", "paused", "quota"].includes(reason.kind)

/** Where one mission of a campaign stands. */
export const memberStanding = ({ status, landed, detail }: MemberView): Standing => {
  if (landed) return plainly("Ended", "Landed", "good")
  if (status === "pending") return inProgress("To come", "", "queued")
  if (status === "blocked") return inProgress("Blocked", "", "paused")
  if (status === "done") return detail === "" ? plainly("In progress", "Landing", "active") : needsYou("Not landed", "")
  return { ...byStatus[status], ...(status !== "running" && status !== "queued" && { group: "Needs you" }) }
}

export const progressOf = (members: ReadonlyArray<MemberView>): string => {
  const those = (holds: (standing: Standing) => boolean) => members.filter((member) => holds(memberStanding(member)))
  const [running, stuck] = [those(({ tone }) => tone === "active"), those(({ group }) => group === "Needs you")]
  return [
    `${those(({ tone }) => tone === "good").length} of ${members.length} landed`,
    ...(running.length > 0 ? [`${running.length} running`] : []),
    ...(stuck.length > 0 ? [`held up by ${stuck.map(({ name }) => name).join(", ")}`] : []),
  ].join(" · ")
}

/** One line on why it stands so. */
export const gistOf = (mission: MissionView): string => {
  const { status, reason, evidence, criteria, usage } = mission
  if (mission.missions) return progressOf(mission.missions)
  const why = reason && hasCause(mission) ? reason.message.slice(0, 300) : standingOf(mission).advice
  if (why !== undefined) return why
  if (status === "running") return usage.steps === 0 ? "Starting" : `Step ${usage.steps}`
  const passing = criteria.filter(({ after }) => after === "pass").length
  return `${passing} of ${criteria.length} pass · ${evidence}`
}

/** Each mission once, those that need a person first, and then the newest. A later list has the later word. */
export const arrange = <M extends MissionView>(...lists: ReadonlyArray<ReadonlyArray<M>>): ReadonlyArray<M> => {
  const rank = (mission: M) => groups.indexOf(standingOf(mission).group)
  return [...new Map(lists.flat().map((mission) => [mission.id, mission])).values()].sort(
    (a, b) => rank(a) - rank(b) || Date.parse(b.createdAt) - Date.parse(a.createdAt),
  )
}
