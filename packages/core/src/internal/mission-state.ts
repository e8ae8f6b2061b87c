import { Schema } from "effect"
import { addUsage, type Budget, exhausted, nothingUsed, Usage } from "../budget.js"
import { type Command, type Envelope, isDecision } from "../commands.js"
import { type CapsuleEvent, coreEvents, type EventData, known } from "../events.js"
import type { DispatchStopped } from "../halt.js"
import { CriterionResult, type Reason, Review, Verdict } from "../verdict.js"
import { prompts } from "./prompts.js"

/** All that a mission's events say, short of its conversations. It is stored as the Capsule's summary. */
export class MissionState extends Schema.Opaque<MissionState>()(
  Schema.Struct({
    /** Of the last event. */
    seq: Schema.Int,
    hash: Schema.String,
    opening: Schema.optional(
      Schema.Struct({ missionId: Schema.String, at: Schema.String, data: coreEvents["mission.open"] }),
    ),
    baseline: Schema.optional(coreEvents["mission.baseline"]),
    criteria: Schema.Array(CriterionResult),
    summary: Schema.String,
    usage: Usage,
    /** Running time so far, and the time of the owner's last event. */
    millis: Schema.Finite,
    lastActive: Schema.optional(Schema.Finite),
    /** What counts against the budget, which `continue` makes fresh. */
    charged: Usage,
    unchargedMillis: Schema.Finite,
    /** Those of the charged steps that threads took under limits of their own. */
    stepsApart: Schema.optional(Schema.Int),
    waiting: Schema.optional(coreEvents["mission.wait"]),
    /** The latest verdict, until a message sends the agent back to work. */
    verdict: Schema.optional(Verdict),
    close: Schema.optional(Schema.Struct({ ...coreEvents["mission.close"].fields, at: Schema.String })),
    review: Schema.optional(Review),
    successor: Schema.optional(Schema.String),
    lastCommand: Schema.Int,
    /** Recorded, and not yet shown to the model. */
    steers: Schema.Array(Schema.Struct({ id: Schema.Int, text: Schema.String })),
    paused: Schema.Boolean,
    cancelled: Schema.Boolean,
  }),
) {}

export const paused: Reason = { kind: "paused", message: "A person paused the mission." }

export const cancelled: Reason = { kind: "cancelled", message: "A person cancelled the mission." }

const ready = (until: string): EventData["mission.wait"] => ({
  kind: "paused",
  message: "It waits for nothing more, and goes on when it is resumed.",
  until,
})

const empty: MissionState = {
  seq: 0,
  hash: "",
  criteria: [],
  summary: "",
  usage: nothingUsed,
  millis: 0,
  charged: nothingUsed,
  unchargedMillis: 0,
  lastCommand: 0,
  steers: [],
  paused: false,
  cancelled: false,
}

export const foldMission = (events: ReadonlyArray<CapsuleEvent>): MissionState => events.reduce(advance, empty)

export const advance = (state: MissionState, event: CapsuleEvent): MissionState =>
  Object.assign({ ...state, seq: event.seq, hash: event.hash }, clock(state, event), change(state, event))

const clock = ({ millis, lastActive, waiting }: MissionState, stored: CapsuleEvent): Partial<MissionState> => {
  const event = known(stored)
  const now = Date.parse(event.at)
  if (event.type === "mission.start") return { lastActive: now }
  // Others record commands, and add to a mission that waits, long after the owner has gone.
  if (event.type === "mission.command" || event.type === "mission.review" || waiting || lastActive === undefined)
    return {}
  const asleep = event.type === "mission.sleep" ? event.data.millis : 0
  return { lastActive: now, millis: Math.max(0, millis + Math.max(0, now - lastActive) - asleep) }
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
      // A command that was fit when it was sent may have been overtaken by the time that it is recorded.
      return {
        lastCommand: event.data.id,
        ...(!objection(state, event.data.command) && obey(state, event.data, event.at)),
      }
    case "mission.wait":
      return { waiting: event.data }
    case "mission.verdict":
      return { criteria: event.data.criteria, verdict: event.data }
    case "mission.close":
      return { close: { ...event.data, at: event.at } }
    case "mission.review":
      return { review: event.data.review ?? undefined, successor: event.data.by ?? state.successor }
    case "criterion.result": {
      const { name, kind, phase, outcome, detail } = event.data
      const update = (old: CriterionResult) =>
        old.name === name && old.kind === kind ? { ...old, [phase]: outcome, detail } : old
      return { criteria: state.criteria.map(update) }
    }
    case "message.user":
      if (event.thread !== "main") return {}
      return { verdict: undefined, steers: state.steers.filter(({ id }) => id !== event.data.steer) }
    case "model.reply":
      return {
        ...charge(state, { steps: 1, ...event.data.usage }),
        ...(event.data.apart && { stepsApart: (state.stepsApart ?? 0) + 1 }),
        summary: (event.thread === "main" && event.data.text.trim()) || state.summary,
      }
    case "model.usage":
      return charge(state, event.data)
    case "dispatch.answer":
      return event.thread === "main" ? { summary: event.data.text } : {}
    default:
      return {}
  }
}

const charge = ({ usage, charged }: MissionState, more: Usage): Partial<MissionState> => ({
  usage: addUsage(usage, more),
  charged: addUsage(charged, more),
})

/** Why the mission's own model may not be asked again, if it may not. */
export const outOfBudget = (budget: Budget, { charged, stepsApart = 0 }: MissionState): DispatchStopped | undefined =>
  exhausted(budget, charged, charged.steps - stepsApart)

/** As of the last event. */
export const millisLeft = (budget: Budget, { millis, unchargedMillis }: MissionState): number =>
  budget.millis - (millis - unchargedMillis)

/** Why a mission in this state cannot take the command, if it cannot. Completes "Mission ID". */
export const objection = ({ close, cancelled, waiting }: MissionState, command: Command): string | undefined => {
  if (command.type === "continue") return close ? undefined : "has not ended. Steer it instead."
  if (close) return `has ended: ${close.status}.`
  if (cancelled && command.type !== "cancel") return "has been cancelled."
  if (!isDecision(command)) return undefined
  const needed = command.type === "answer" ? "question" : "approval"
  if (waiting?.kind !== needed) return `is not waiting for ${needed === "question" ? "an answer" : "approval"}.`
  return (command.subject ?? waiting.subject) === waiting.subject ? undefined : "now waits for another decision."
}

const obey = (state: MissionState, { id, command }: Envelope, at: string): Partial<MissionState> => {
  if (isDecision(command)) return { waiting: ready(at) }
  switch (command.type) {
    case "steer":
      return { steers: [...state.steers, { id, text: command.text }] }
    case "pause":
      return { paused: true }
    case "resume":
      return { paused: false, waiting: state.waiting && (state.waiting.subject ? state.waiting : ready(at)) }
    case "cancel":
      return { cancelled: true }
    case "continue":
      return {
        criteria: state.criteria.map((criterion) => ({ ...criterion, after: null, detail: "" })),
        lastActive: undefined,
        charged: nothingUsed,
        unchargedMillis: state.millis,
        stepsApart: undefined,
        verdict: undefined,
        close: undefined,
        review: undefined,
        successor: undefined,
        steers: [...state.steers, { id, text: command.text ?? prompts.goOn }],
        paused: false,
        cancelled: false,
      }
  }
}
