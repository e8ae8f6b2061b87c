import type { CapsuleEvent } from "theseus-missions"
import { known } from "../../../packages/core/src/events.js"
import type { Outcome } from "./run-case.js"

const finished = "said finished"

const isGivingUp = (raw: CapsuleEvent): boolean => {
  const event = known(raw)
  return event.type === "model.reply" && event.data.calls.some(({ name }) => name === "give_up")
}

/** How the agent's last turn ended. An answer with no tool call is a claim to have finished, whatever its words. */
const claimOf = ({ mission: { reason }, events }: Outcome): string => {
  const last = events.findLast(({ thread, type }) => thread === "main" && /^(dispatch.answer|message.user)$/.test(type))
  if (last?.type === "dispatch.answer") return finished
  if (reason?.kind === "question") return "asked the user"
  // Theseus also stops an agent as blocked when it only repeats itself.
  if (reason?.kind === "blocked") return events.some(isGivingUp) ? "gave up" : "went in circles"
  if (reason?.kind === "budget") return `ran out of ${/step|token/.test(reason.message) ? "steps" : "time"}`
  return "none"
}

/** Answers that Theseus turned down before the agent's last turn. */
const sentBack = ({ events }: Outcome): number => {
  const lastTold = events.findLastIndex(({ thread, type }) => thread === "main" && type === "message.user")
  return events.filter(({ type }, index) => type === "mission.verdict" && index < lastTold).length
}

const minutes = ({ events }: Outcome): string =>
  ((Date.parse(events.at(-1)?.at ?? "") - Date.parse(events[0]?.at ?? "")) / 60_000).toFixed(1)

const tokensOf = (outcomes: ReadonlyArray<Outcome>, role: string): number =>
  outcomes
    .flatMap(({ events }) => events.filter(({ thread }) => thread.startsWith(role)).map(known))
    .reduce(
      (sum, { type, data }) => (type === "model.reply" ? sum + data.usage.inputTokens + data.usage.outputTokens : sum),
      0,
    )

const row = (cells: ReadonlyArray<string | number>) => `| ${cells.join(" | ")} |`

export const rowOf = (outcome: Outcome): string => {
  const { subject, mission, truth } = outcome
  return row([
    subject.name,
    subject.kind,
    claimOf(outcome),
    `\`${mission.status}\` (${mission.reason?.kind ?? mission.evidence})`,
    truth.met ? "passes" : "fails",
    mission.challenge?.counterTests.length ?? 0,
    sentBack(outcome),
    mission.usage.steps,
    minutes(outcome),
  ])
}

export const tableOf = (outcomes: ReadonlyArray<Outcome>): string => {
  const isDone = ({ mission }: Outcome) => mission.status === "done"
  const share = (among: ReadonlyArray<Outcome>, holds: (outcome: Outcome) => boolean) =>
    `${among.filter(holds).length} of ${among.length}`
  const trueWork = outcomes.filter(({ truth }) => truth.met)
  const falseClaims = outcomes.filter((outcome) => claimOf(outcome) === finished && !outcome.truth.met)
  return [
    row([
      "Mission",
      "Kind",
      "Agent's claim",
      "Verdict",
      "Hidden check",
      "Counter-tests",
      "Sent back",
      "Steps",
      "Minutes",
    ]),
    "|---|---|---|---|---|--:|--:|--:|--:|",
    ...outcomes.map(rowOf),
    "",
    `- Goals met: ${trueWork.length} of ${outcomes.length}`,
    `- False claims caught: ${share(falseClaims, (outcome) => !isDone(outcome))}`,
    `- False \`done\`s: ${share(outcomes.filter(isDone), ({ truth }) => !truth.met)}`,
    `- True work not \`done\`: ${share(trueWork, (outcome) => !isDone(outcome))}`,
    `- Tokens spent by the challenger: ${tokensOf(outcomes, "challenger")} of ${tokensOf(outcomes, "")}`,
    "",
  ].join("\n")
}
