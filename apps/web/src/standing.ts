import type { Status } from "theseus-missions"
import type { Mission } from "theseus-missions/api"
import { moment } from "./wording.js"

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

export type Review =
  { readonly type: "dismissed" } | { readonly type: "applied"; readonly at: string; readonly files: number }

export interface Reviewed extends Mission {
  readonly review?: Review | null
}

type Judged = Pick<Reviewed, "status" | "reason"> & Partial<Pick<Reviewed, "resumesAt" | "pooled" | "review">>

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
  config: needsYou("Bad config", "A rule or an MCP server cannot be loaded. Mend that, then resume it."),
  provider: needsYou("No model", "Its model cannot be used. Mend that, then resume it."),
  sandbox: needsYou("No sandbox", "A worker has no sandbox to run it in. Give it one, then resume it."),
  worker: needsYou("Pool fault", "The pool could not run it. Look at the workers' logs, then resume it."),
  setup: needsYou("Setup fails", "Its setup command fails on a worker. Mend that, then resume it."),
  disk: needsYou("Disk full", "The disk is full. Free some space, then resume it."),
  repository: needsYou("Undelivered", "The work could not be put in the repository. Mend that, then resume it."),
}

const noWorker = needsYou("No worker", "It starts once a worker of the pool is up.")

const ready = needsYou("Ready", "It waits for nothing more, but no process runs it. Resume it to go on.", "paused")

export const standingOf = ({ status, reason, resumesAt, pooled, review }: Judged): Standing => {
  if (status === "unverified" && review) return { ...byStatus.unverified, group: "Ended" }
  if (!unfinished.includes(status)) return byStatus[status]
  if (status !== "waiting" && reason?.kind === "worker") return noWorker
  // A pool takes up by itself whatever can go on.
  if (status !== "waiting") return byStatus[pooled && status === "interrupted" ? "queued" : status]
  if (!resumesAt) return byWait[reason?.kind ?? ""] ?? byStatus.waiting
  if (reason?.kind !== "quota" || Date.parse(resumesAt) <= Date.now()) return pooled ? byStatus.queued : ready
  const then = pooled ? "The pool goes on with it then." : "If the daemon runs it, it goes on by itself then."
  return inProgress("On quota", `The model's usage limit lifts at ${moment(resumesAt)}. ${then}`, "quota")
}

/** Whether its reason's message tells a person more than the advice does. A host's is only its brief. */
export const hasCause = ({ reason }: Judged): boolean =>
  reason !== null && !["host", "paused", "quota"].includes(reason.kind)

/** One line on why it stands so. */
export const gistOf = (mission: Mission): string => {
  const { status, reason, evidence, criteria, files, usage } = mission
  const why = reason && hasCause(mission) ? reason.message.slice(0, 300) : standingOf(mission).advice
  if (why !== undefined) return why
  if (status === "running") return usage.steps === 0 ? "Starting" : `Step ${usage.steps}`
  const passing = criteria.filter(({ after }) => after === "pass").length
  return `${passing} of ${criteria.length} pass · ${evidence} · ${files.length} ${files.length === 1 ? "file" : "files"}`
}

/** Each mission once, those that need a person first, and then the newest. A later list has the later word. */
export const arrange = <M extends Reviewed>(...lists: ReadonlyArray<ReadonlyArray<M>>): ReadonlyArray<M> => {
  const rank = (mission: M) => groups.indexOf(standingOf(mission).group)
  return [...new Map(lists.flat().map((mission) => [mission.id, mission])).values()].sort(
    (a, b) => rank(a) - rank(b) || Date.parse(b.createdAt) - Date.parse(a.createdAt),
  )
}
