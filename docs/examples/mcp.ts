import { Effect, Schema } from "effect"
import { callTool, defineTool } from "theseus-missions"
import { mcpHandler, mcpTools, officialSdk } from "theseus-missions/mcp"

const shout = defineTool({
  name: "shout",
  description: "Put text in capitals",
  input: Schema.Struct({ text: Schema.String }),
  meta: { mutation: "readonly" },
  execute: ({ text }) => text.toUpperCase(),
})

const program = Effect.gen(function* () {
  const fetch = yield* mcpHandler({ name: "shouter", version: "1.0.0", tools: [shout] })
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch })

  const tools = yield* mcpTools({ name: "loud", url: server.url.href, readonly: ["shout"] })
  return yield* Effect.forEach(tools, (tool) => callTool(tool, { text: tool.name }))
})

const [reply] = await program.pipe(Effect.scoped, Effect.provide(officialSdk), Effect.runPromise)
console.log(reply?.text) // LOUD__SHOUT
