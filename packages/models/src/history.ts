import { Predicate } from "effect"
import type { Message, ToolCall } from "#core"
import { isBlank, type Part, unpack } from "./parts.js"

/** A history that every service accepts: nothing blank, no two user turns in a row, ids and names well formed. */
type Turn =
  | { readonly role: "user"; readonly text: string }
  | { readonly role: "assistant"; readonly parts: ReadonlyArray<Part<ToolCall>> }
  | { readonly role: "tool"; readonly callId: string; readonly text: string; readonly isError: boolean }

/** `validId` matches the call ids that the service takes back. */
export const toTurns = (messages: ReadonlyArray<Message>, model: string, validId: RegExp): Array<Turn> => {
  const turns: Array<Turn> = []
  const used = new Set<string>()
  let unanswered: Array<string> = []

  const sendable = (call: ToolCall, own: boolean): ToolCall => {
    let id = own && validId.test(call.id) ? call.id : ""
    // Nine letters and digits is the one form of id that every service takes.
    for (let n = used.size; id === "" || used.has(id); n++) id = `call${n.toString(36).padStart(5, "0")}`
    used.add(id)
    const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed"
    return { id, name, input: Predicate.isObject(call.input) ? call.input : {} }
  }

  for (const message of messages) {
    if (message.role === "assistant") {
      const { reply } = message
      const own = reply.model === model
      const calls = reply.calls.map((call) => sendable(call, own))
      const parts = unpack(reply.text, calls, own ? reply.opaque : undefined)
      const silent = parts.every((part) => part.type === "sealed")
      // An empty reply keeps its place, so that the nudge after it makes sense and the roles alternate.
      turns.push({ role: "assistant", parts: silent ? [{ type: "text", text: "(no reply)" }] : parts })
      unanswered = calls.map(({ id }) => id)
    } else if (message.role === "tool") {
      const text = isBlank(message.text) ? "(no output)" : message.text
      turns.push({ ...message, callId: unanswered.shift() ?? message.callId, text })
    } else {
      const text = isBlank(message.text) ? "(no message)" : message.text
      const previous = turns.at(-1)
      if (previous?.role === "user") turns[turns.length - 1] = { role: "user", text: `${previous.text}\n\n${text}` }
      else turns.push({ role: "user", text })
    }
  }
  return turns
}

/** For services whose tool results have no error flag. */
export const resultText = ({ text, isError }: { readonly text: string; readonly isError: boolean }): string =>
  isError && !/^error\b/i.test(text) ? `Error: ${text}` : text
