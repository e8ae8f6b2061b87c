import { Context, Effect, Schema } from "effect"
import { callTool, defineTool } from "theseus-missions"

class Stock extends Context.Service<Stock, ReadonlyMap<string, number>>()("Stock") {}
class Unknown extends Schema.TaggedError<Unknown>()("Unknown", { item: Schema.String }) {}

const count = defineTool({
  name: "count",
  description: "How many of an item are in stock",
  input: Schema.Struct({ item: Schema.String }),
  output: Schema.Int,
  failure: Unknown,
  meta: { mutation: "readonly", capabilities: ["stock.read"] },
  execute: Effect.fnUntraced(function* ({ item }) {
    return (yield* Stock).get(item) ?? (yield* new Unknown({ item }))
  }),
})

// The call's type asks for Stock, because the tool does.
const ask = (item: string) =>
  Effect.runPromise(Effect.provideService(callTool(count, { item }), Stock, new Map([["rope", 4]])))

console.log((await ask("rope")).text) // 4
console.log((await ask("sail")).isError) // true
