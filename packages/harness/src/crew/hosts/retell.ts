import type { Message } from "theseus-missions"
import { clip, fenced } from "../../text.js"

/** What a host has not heard, as one message. Its own record may lack the last calls, so those are named too. */
export const retell = (messages: ReadonlyArray<Message>): string => {
  const calls = new Map(
    messages
      .flatMap((message) => (message.role === "assistant" ? message.reply.calls : []))
      .map((call) => [call.id, call]),
  )
  const recent = messages.findLastIndex(({ role }) => role === "assistant")
  const parts = messages.map((message, index) => {
    if (message.role === "user") return message.text
    if (message.role === "assistant") return message.reply.text && `You said:\n${fenced(message.reply.text)}`
    const { name, input } = calls.get(message.callId) ?? {}
    const outcome = index > recent ? message.text : clip(message.text, 2000)
    return `You called ${name} with ${clip(JSON.stringify(input), 2000)}. Its ${message.isError ? "error" : "result"}:\n${fenced(outcome)}`
  })
  const goOn =
    "Those calls have been made, whatever else you were told of them, so do not repeat them. Go on from there."
  return [...parts, calls.size > 0 && goOn].filter(Boolean).join("\n\n")
}
