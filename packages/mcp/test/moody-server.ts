import { Effect, Schema } from "effect"
import { defineTool } from "theseus-missions"
import { officialSdk, serveStdio } from "theseus-missions/mcp"

const tool = (name, execute) => defineTool({ name, description: name, input: Schema.Struct({}), execute })

export const moody = {
  name: "moody",
  version: "1",
  tools: [
    { ...tool("pid", () => process.pid), meta: { mutation: "readonly", capabilities: [] } },
    { ...tool("odd", () => "odd"), name: "odd.name" },
    tool("hang", () => Effect.never),
    tool("die", () => process.exit(1)),
  ],
}

if (import.meta.main) await Effect.runPromise(Effect.provide(serveStdio(moody), officialSdk))
