import { Effect, Schema } from "effect"
import { defineTool } from "theseus-missions"
import { mcpHandler, officialSdk } from "theseus-missions/mcp"

const shout = defineTool({
  name: "shout",
  description: "Put text in capitals",
  input: Schema.Struct({ text: Schema.String }),
  meta: { mutation: "readonly" },
  execute: ({ text }) => text.toUpperCase(),
})

const program = Effect.gen(function* () {
  const handler = yield* mcpHandler({ name: "shouter", version: "1.0.0", tools: [shout] })
  const request = new Request("http://localhost/mcp", {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: '{ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "shout", "arguments": { "text": "hi" } } }',
  })
  return yield* Effect.promise(async () => (await handler(request)).text())
})

const reply = await program.pipe(Effect.scoped, Effect.provide(officialSdk), Effect.runPromise)
console.log(reply.includes('"HI"')) // true
