import type { CapsuleEvent } from "theseus-missions"
import { known } from "../../../packages/core/src/events.js"
import type { Outcome } from "./run-case.js"

const section = (title: string, text: string) => `## ${title}\n\n${text.trimEnd().replace(/^/gm, "    ")}\n`

const describe = (raw: CapsuleEvent): ReadonlyArray<string> => {
  const event = known(raw)
  const title = (name: string) => `${name} (${event.thread}, ${event.at.slice(11, 19)})`
  switch (event.type) {
    case "message.user":
      return [section(title("Theseus"), event.data.text)]
    case "model.reply": {
      const calls = event.data.calls.map((call) => `→ ${call.name} ${call.malformed ?? JSON.stringify(call.input)}`)
      return [section(title("Model"), [event.data.text, ...calls].filter(Boolean).join("\n"))]
    }
    case "tool.result":
      return [section(title(`${event.data.name}${event.data.isError ? " failed" : ""}`), event.data.text)]
    case "mission.verdict":
      return [section(title("Verdict"), `${event.data.status}: ${event.data.reason?.message ?? event.data.evidence}`)]
    default:
      return []
  }
}

/** Every message of a mission, then what the hidden check found, as Markdown. */
export const transcriptOf = ({ subject, events, truth }: Outcome): string =>
  [
    `# ${subject.name}\n`,
    ...events.flatMap(describe),
    section(`The hidden check ${truth.met ? "passes" : "fails"}`, `${subject.hidden}\n\n${truth.detail}`),
  ].join("\n")
