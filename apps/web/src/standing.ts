import type { Status } from "theseus-missions"
import type { Mission } from "theseus-missions/api"

// How a mission is put to a person, in the browser and in `theseus watch` alike.

export const groups = ["Needs you", "In progress", "Ended"] as const

export type Tone = "good" | "bad" | "attention" | "active" | "quiet"

export interface Standing {
  readonly group: (typeof groups)[number]
  readonly tone: Tone
  readonly label: string
}

type Judged = Pick<Mission, "status" | "reason" | "resumesAt">

export const unfinished: ReadonlyArray<Status> = ["waiting", "interrupted", "running", "queued"]

const needsYou = (label: string): Standing => ({ group: "Needs you", tone: "attention", label })
const inProgress = (label: string, tone: Tone = "quiet"): Standing => ({ group: "In progress", tone, label })

const byStatus: Record<Status, Standing> = {
  done: { group: "Ended", tone: "good", label: "Proven" },
  failed: { group: "Ended", tone: "bad", label: "Failed" },
  cancelled: { group: "Ended", tone: "quiet", label: "Cancelled" },
  unverified: needsYou("Unverified"),
  interrupted: needsYou("Interrupted"),
  waiting: needsYou("Waiting"),
  running: inProgress("Running", "active"),
  queued: inProgress("Queued"),
}

const byWait: Partial<Record<string, Standing>> = {
  question: needsYou("Question"),
  approval: needsYou("Approval"),
  paused: needsYou("Paused"),
  host: inProgress("With host", "active"),
}

export const standingOf = ({ status, reason, resumesAt }: Judged): Standing => {
  if (status !== "waiting") return byStatus[status]
  if (reason?.kind === "quota" && resumesAt) return inProgress("On quota")
  return byWait[reason?.kind ?? ""] ?? byStatus.waiting
}

/** One line on why it stands so. */
export const gistOf = ({ status, reason, evidence, criteria, files, usage }: Mission): string => {
  if (reason?.kind === "host") return "The agent that opened it does the work"
  if (reason) return reason.message.slice(0, 300)
  if (status === "queued") return "Waits for its turn"
  if (status === "interrupted") return "The process that ran it has gone"
  if (status === "running") return usage.steps === 0 ? "Starting" : `Step ${usage.steps}`
  const passing = criteria.filter(({ after }) => after === "pass").length
  return `${passing} of ${criteria.length} pass · ${evidence} · ${files.length} ${files.length === 1 ? "file" : "files"}`
}

/** Each mission once, those that need a person first, and then the newest. A later list has the later word. */
export const arrange = <M extends Mission>(...lists: ReadonlyArray<ReadonlyArray<M>>): ReadonlyArray<M> => {
  const rank = (mission: Mission) => groups.indexOf(standingOf(mission).group)
  return [...new Map(lists.flat().map((mission) => [mission.id, mission])).values()].sort(
    (a, b) => rank(a) - rank(b) || Date.parse(b.createdAt) - Date.parse(a.createdAt),
  )
}

export interface Tally {
  readonly needsYou: number
  readonly inProgress: number
  readonly proven: number
  readonly failed: number
  /** Of those whose price is known. `unpriced` counts the others. */
  readonly costUsd: number
  readonly unpriced: number
}

export const tally = (missions: ReadonlyArray<Mission>): Tally => {
  const count = (holds: (mission: Mission) => boolean) => missions.filter(holds).length
  return {
    needsYou: count((mission) => standingOf(mission).group === "Needs you"),
    inProgress: count((mission) => standingOf(mission).group === "In progress"),
    proven: count(({ status }) => status === "done"),
    failed: count(({ status }) => status === "failed"),
    costUsd: missions.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0),
    unpriced: count(({ usage }) => usage.steps > 0 && usage.costUsd === null),
  }
}
