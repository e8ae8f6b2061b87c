import type { Message } from "#core"
import { clip, fenced } from "#wording"

/** A host makes the writes of one reply in turn, and may save none of their results until it has them all. */
const mostUnsaved = 10

/** For a host that has its conversation: the news, after the last calls, of which its own record may lack the results. */
export const retellEnd = (messages: ReadonlyArray<Message>): string => {
  const last = messages.findLastIndex(({ role }) => role === "assistant")
  const paused = messages.findLastIndex((message, index) =>
    message.role === "assistant" ? message.reply.calls.length === 0 : message.role === "user" && index < last,
  )
  const replies = messages.flatMap(({ role }, index) => (role === "assistant" && index > paused ? [index] : []))
  return retell(messages.slice(replies.slice(-mostUnsaved)[0] ?? last + 1), 200)
}

/** As one message. The last results are whole, and all else of a call is cut to `longest`. */
export const retell = (messages: ReadonlyArray<Message>, longest = 2000): string => {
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
    const outcome = index > recent ? message.text : clip(message.text, longest)
    return `You called ${name} with ${clip(JSON.stringify(input), longest)}. Its ${message.isError ? "error" : "result"}:\n${fenced(outcome)}`
  })
  const goOn =
    "Those calls have been made, whatever else you were told of them, so do not repeat them. Go on from there."
  return [...parts, calls.size > 0 && goOn].filter(Boolean).join("\n\n")
}
