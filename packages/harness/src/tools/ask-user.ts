import { Schema } from "effect"
import { askPerson, defineTool, type Journal, type Tool } from "#core"

export const askUser: Tool<unknown, unknown, unknown, Journal> = defineTool({
  name: "ask_user",
  description:
    "Ask the user one question. All work stops until they answer, which may take hours, so ask only for a decision that is theirs to make and that the repository cannot settle.",
  input: Schema.Struct({ question: Schema.NonEmptyString.check(Schema.isMaxLength(10_000)) }),
  meta: { mutation: "readonly" },
  execute: ({ question }) => askPerson(question),
})
