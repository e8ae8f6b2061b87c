import { Predicate } from "effect"
import { type CapsuleEvent, type EventDraft, known, type ToolCall } from "#core"
import type { CampaignEvents, ProofEvents } from "#schemas"
import { clock, plain, stages } from "#wording"
import { oneLine, type Paint, program } from "./terminal.js"

const describeCall = ({ name, input }: ToolCall): string => {
  const fields = Predicate.isObject(input) ? input : {}
  const subject =
    fields.command ??
    fields.pattern ??
    fields.path ??
    fields.name ??
    fields.query ??
    fields.question ??
    fields.task ??
    fields.reason ??
    ""
  return oneLine(`${name} ${Predicate.isString(subject) ? subject : JSON.stringify(subject)}`, 100)
}

/** What the mission is busy with from this event on, if the event says. */
export const activityOf = (draft: EventDraft): string | undefined => {
  const event = known(draft as CapsuleEvent)
  if (event.type === "tool.call") return describeCall(event.data)
  if (event.type === "tool.result" || event.type === "message.user")
    return event.thread.startsWith("judge")
      ? "judging"
      : event.thread.startsWith("challenger")
        ? "challenging"
        : "thinking"
  if (event.type === "dispatch.answer" && !event.thread.includes("/")) return "checking"
  if (draft.type !== "proof.command") return undefined
  const { stage, command } = draft.data as ProofEvents["proof.command"]
  return `${oneLine(command, 80)} ${stages[stage]}`
}

/** One line of progress, for an event that is worth one. */
export const describeEvent = (draft: EventDraft, paint: Paint): string | undefined => {
  const event = known(draft as CapsuleEvent)
  const row = (label: string, text: string) => `  ${paint("dim", label.padEnd(7))} ${text}`
  const depth = event.thread.split("/").length - 1
  const who =
    depth > 0
      ? `${" ".repeat(depth)}crew`
      : event.thread === "main"
        ? "agent"
        : event.thread.startsWith("judge")
          ? "judge"
          : "review"

  if (draft.type === "proof.note")
    return row("note", paint("yellow", plain((draft.data as ProofEvents["proof.note"]).text)))
  if (draft.type === "rule.draft")
    return row("note", paint("yellow", `a rule was proposed: see \`${program} rules drafts\``))
  if (draft.type === "campaign.start") {
    const { name, id, follows } = draft.data as CampaignEvents["campaign.start"]
    return row(follows ? "retry" : "start", `${name} ${paint("dim", id)}`)
  }
  if (draft.type === "campaign.land")
    return row("landed", paint("green", (draft.data as CampaignEvents["campaign.land"]).name))
  if (draft.type === "campaign.refuse") {
    const { name, why } = draft.data as CampaignEvents["campaign.refuse"]
    return row("back", `${paint("yellow", name)} ${oneLine(why, 160)}`)
  }
  if (draft.type === "context.trim") return row("note", paint("dim", "old output is masked, to fit the model's window"))
  if (draft.type === "context.overflow")
    return row("retry", paint("yellow", "the prompt was too long, and is cut down"))
  if (draft.type === "proof.command") return row("run", paint("dim", activityOf(draft) ?? ""))
  switch (event.type) {
    case "criterion.result": {
      const { name, phase, outcome, detail } = event.data
      const result = paint(outcome === "pass" ? "green" : "red", outcome)
      return row(phase, `${result} ${oneLine(name, 60)} ${paint("dim", oneLine(detail.split("\n")[0] ?? "", 100))}`)
    }
    case "model.reply":
      // A reviewer's opinion is shown as its criterion's result.
      return event.data.text.trim() === "" || (who === "review" && event.data.calls.length === 0)
        ? undefined
        : row(who, `"${oneLine(event.data.text, 160)}"`)
    case "tool.call":
      return row(who, paint("cyan", describeCall(event.data)))
    case "tool.result":
      return event.data.isError ? row("", paint("yellow", oneLine(event.data.text, 140))) : undefined
    case "mission.sleep":
      return row("note", paint("dim", `${clock(event.data.millis)} at a standstill does not count as running time`))
    case "model.retry":
      return row(
        "retry",
        paint("yellow", `in ${Math.ceil(event.data.delayMillis / 1000)}s: ${oneLine(event.data.message, 140)}`),
      )
    case "mission.command": {
      const { command } = event.data
      return row(
        "person",
        oneLine("text" in command && command.text ? `${command.type}: ${command.text}` : command.type, 160),
      )
    }
    case "mission.verdict": {
      const { retry, reason } = event.data
      return retry === undefined
        ? undefined
        : row("verdict", `${paint("yellow", "not done, so the agent goes on.")} ${oneLine(reason?.message ?? "", 140)}`)
    }
    default:
      return undefined
  }
}
