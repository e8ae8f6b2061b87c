import { type CapsuleEvent, known } from "../events.js"
import type { Message, Reply } from "../llm-provider.js"
import type { Presentation } from "../tool.js"

/** One thread's events, folded in place so that a step costs the same however long the thread is. */
export interface Conversation {
  readonly messages: Array<Message>
  turns: number
  /** The latest reply, until its calls are all answered or a message follows it. */
  pending: Reply | undefined
  /** Whether the mission has ended since that reply, so that nothing in it is to be carried out. */
  abandoned: boolean
  /** What the dispatch answered, until a message sends it back to work. */
  answer: string | undefined
  readonly calls: Map<string, CallState>
}

export type CallState = "asked" | "started" | "delegated" | Presentation

export const emptyConversation = (): Conversation => ({
  messages: [],
  turns: 0,
  pending: undefined,
  abandoned: false,
  answer: undefined,
  calls: new Map(),
})

export const hear = (conversation: Conversation, stored: CapsuleEvent): void => {
  const { messages, calls } = conversation
  const event = known(stored)
  switch (event.type) {
    case "message.user":
      messages.push({ role: "user", text: event.data.text })
      conversation.pending = undefined
      conversation.answer = undefined
      return
    case "model.reply":
      messages.push({ role: "assistant", reply: event.data })
      conversation.turns++
      conversation.pending = event.data
      conversation.abandoned = false
      for (const { id } of event.data.calls) calls.set(id, "asked")
      return
    case "tool.call":
      if (calls.get(event.data.id) !== "delegated") calls.set(event.data.id, "started")
      return
    case "dispatch.open":
      calls.set(event.data.callId, "delegated")
      return
    case "tool.result": {
      const { id, name: _, ...presentation } = event.data
      calls.set(id, presentation)
      pairResults(conversation)
      return
    }
    case "dispatch.answer":
      conversation.answer = event.data.text
      return
    case "mission.close":
      conversation.abandoned = true
      return
    default:
  }
}

/** Results arrive as they finish. They enter the history together, in the order of the calls. */
const pairResults = (conversation: Conversation): void => {
  const results: Array<Message> = []
  for (const { id } of conversation.pending?.calls ?? []) {
    const result = conversation.calls.get(id)
    if (typeof result !== "object") return
    results.push({ role: "tool", callId: id, text: result.text, isError: result.isError })
  }
  conversation.messages.push(...results)
  conversation.pending = undefined
}
