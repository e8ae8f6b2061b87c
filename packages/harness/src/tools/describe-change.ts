import { Effect, Schema } from "effect"
import { defineTool, Journal, type Tool } from "#core"
import { descriptionFields } from "#schemas"
import { lenient } from "./lenient.js"

export const describeChange: Tool<unknown, unknown, unknown, Journal> = lenient(
  defineTool({
    name: "describe_change",
    description:
      "Word the commit that will hold your work, in the style of the repository's own `git log`. The last call counts.",
    input: Schema.Struct(descriptionFields),
    meta: { mutation: "readonly" },
    execute: (description) =>
      Journal.use((journal) => Effect.as(journal.record("change.described", description), "The commit will say that.")),
  }),
)
