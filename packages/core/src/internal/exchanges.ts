import type { Message } from "../llm-provider.js"

/** A user's message, or a reply with the results of its calls. Services refuse a history that splits one. */
export type Exchange = ReadonlyArray<Message>

export const exchangesOf = (messages: ReadonlyArray<Message>): Array<Exchange> => {
  const steps: Array<Array<Message>> = []
  for (const message of messages) {
    if (message.role === "tool") steps.at(-1)?.push(message)
    else steps.push([message])
  }
  return steps
}
