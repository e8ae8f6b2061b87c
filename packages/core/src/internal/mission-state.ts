import { addUsage, nothingUsed, type Usage } from "../budget.js"
import { type CapsuleEvent, type EventData, known } from "../events.js"
import type { Envelope } from "../runtime-bus.js"
import type { CriterionResult, Reason, Verdict } from "../verdict.js"

/** All that a mission's events say, short of its conversations. */
export interface MissionState {
  readonly seq: number
  readonly opening?: CapsuleEvent<"mission.open">
  readonly baseline?: EventData["mission.baseline"]
  readonly criteria: ReadonlyArray<CriterionResult>
  readonly usage: Usage
  readonly summary: string
  /** Running time so far, and the time of the owner's last event. */
  readonly millis: number
  readonly lastActive?: number
  readonly waiting?: Reason | undefined
  /** The verdict that the mission ends on. One that asked for a retry is not kept. */
  readonly verdict?: Verdict | undefined
  readonly close?: EventData["mission.close"] | undefined
  readonly lastCommand: number
  /** Recorded, and not yet shown to the model. */
  readonly steers: ReadonlyArray<{ readonly id: number; readonly text: string }>
  readonly paused: boolean
  readonly cancelled: boolean
}

export const paused: Reason = { kind: "paused", message: "A person paused the mission." }

export const cancelled: Reason = { kind: "cancelled", message: "A person cancelled the mission." }

const empty: MissionState = {
  seq: 0,
  criteria: [],
  usage: nothingUsed,
  summary: "",
  millis: 0,
  lastCommand: 0,
  steers: [],
  paused: false,
  cancelled: false,
}

export const foldMission = (events: ReadonlyArray<CapsuleEvent>): MissionState => events.reduce(advance, empty)

export const advance = (state: MissionState, event: CapsuleEvent): MissionState => ({
  ...state,
  ...clock(state, event),
  ...change(state, event),
  seq: event.seq,
})

const clock = ({ millis, lastActive, close }: MissionState, { type, at }: CapsuleEvent): Partial<MissionState> => {
  const now = Date.parse(at)
  if (type === "mission.start") return { lastActive: now }
  // A sender may record a command long after the owner has gone.
  if (type === "mission.command" || lastActive === undefined || close) return {}
  return { lastActive: now, millis: millis + Math.max(0, now - lastActive) }
}

const change = (state: MissionState, stored: CapsuleEvent): Partial<MissionState> => {
  const event = known(stored)
  switch (event.type) {
    case "mission.open":
      return {
        opening: event,
        criteria: event.data.criteria.map((criterion) => ({ ...criterion, before: null, after: null, detail: "" })),
      }
    case "mission.start":
      return { waiting: undefined, paused: false }
    case "mission.baseline":
      return { baseline: event.data }
    case "mission.command":
      return { lastCommand: event.data.id, ...obey(state, event.data) }
    case "mission.wait":
      return { waiting: event.data }
    case "mission.verdict":
      return { criteria: event.data.criteria, verdict: event.data.retry === undefined ? event.data : undefined }
    case "mission.close":
      return { close: event.data }
    case "criterion.result": {
      const { name, kind, phase, outcome, detail } = event.data
      const update = (old: CriterionResult) =>
        old.name === name && old.kind === kind ? { ...old, [phase]: outcome, detail } : old
      return { criteria: state.criteria.map(update) }
    }
    case "message.user":
      return { steers: state.steers.filter(({ id }) => id !== event.data.steer) }
    case "model.reply":
      return {
        usage: addUsage(state.usage, { steps: 1, ...event.data.usage }),
        summary: (event.thread === "main" && event.data.text.trim()) || state.summary,
      }
    case "model.usage":
      return { usage: addUsage(state.usage, event.data) }
    case "dispatch.answer":
      return event.thread === "main" ? { summary: event.data.text } : {}
    default:
      return {}
  }
}

const obey = ({ steers }: MissionState, { id, command }: Envelope): Partial<MissionState> => {
  switch (command.type) {
    case "steer":
      return { steers: [...steers, { id, text: command.text }] }
    case "pause":
      return { paused: true }
    case "resume":
      return { paused: false }
    case "cancel":
      return { cancelled: true }
    default:
      return {}
  }
}
