import { Effect, Schema } from "effect"
import { defineTool } from "theseus-missions"
import { type Language, Missions, missionsLayer } from "theseus-missions/harness"
import { scriptedModel } from "theseus-missions/testing"

const ticket = defineTool({
  name: "ticket",
  description: "Read a ticket of our tracker",
  input: Schema.Struct({ number: Schema.Int }),
  meta: { mutation: "readonly" },
  execute: ({ number }) => `Ticket ${number}: a.txt must greet.`,
})

const prose: Language = {
  tests: ["**/*.expected"],
  testCommand: (_, files) => Effect.succeed(files.paths.has("a.txt") ? "grep Hello a.txt" : undefined),
}

const calls = [
  { name: "ticket", input: { number: 7 } },
  { name: "write_file", input: { path: "a.txt", content: "Hello\n" } },
]
const model = scriptedModel((turn, { messages }) => {
  const heard = messages.find((message) => message.role === "tool")
  return turn === 0 ? { calls } : { text: heard?.text ?? "" }
})

const mission = await Missions.use((missions) => missions.dispatch({ goal: "Do ticket 7", sandbox: "off" })).pipe(
  Effect.provide(missionsLayer({ model, tools: [ticket], languages: [prose] })),
  Effect.runPromise,
)

console.log(mission.status, mission.criteria[0]?.name) // done grep Hello a.txt
console.log(mission.summary) // Ticket 7: a.txt must greet.
