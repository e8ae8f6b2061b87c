import { afterAll, describe, expect, test } from "bun:test"
import { join } from "node:path"
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { Context, Effect, Exit, Schema, Scope } from "effect"
import { defineTool } from "theseus-missions"
import { mcpHandler, officialSdk } from "./index.js"

class Rate extends Context.Service<Rate, number>()("Rate") {}
class Negative extends Schema.TaggedError<Negative>()("Negative", { message: Schema.String }) {}

const hang = { started: Promise.withResolvers(), stopped: Promise.withResolvers() }
const tools = [
  defineTool({
    name: "convert",
    description: "Convert an amount",
    input: Schema.Struct({ amount: Schema.Int }),
    output: Schema.Struct({ converted: Schema.Int }),
    failure: Negative,
    meta: { mutation: "readonly" },
    execute: ({ amount }) =>
      amount < 0 ? new Negative({ message: "No debts." }) : Rate.useSync((rate) => ({ converted: amount * rate })),
  }),
  {
    ...defineTool({
      name: "word",
      description: "Say",
      input: Schema.Struct({}),
      output: Schema.String,
      execute: () => "hi",
    }),
    mcp: { title: "A word", annotations: { destructiveHint: false } },
  },
  defineTool({
    name: "hang",
    description: "Never returns",
    input: Schema.Struct({}),
    execute: (_, { signal }) => {
      signal.onabort = hang.stopped.resolve
      hang.started.resolve()
      return new Promise(() => {})
    },
  }),
]

const scope = Scope.makeUnsafe()
const fetch = await mcpHandler({ name: "bank", version: "1.0.0", tools }).pipe(
  Effect.provideService(Rate, 3),
  Effect.provide(officialSdk),
  Scope.provide(scope),
  Effect.runPromise,
)
const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch })
afterAll(() => Promise.all([server.stop(true), Effect.runPromise(Scope.close(scope, Exit.void))]))

const connect = async (mode, transport = new StreamableHTTPClientTransport(server.url)) => {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } })
  await client.connect(transport)
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() })
}

describe.each(["legacy", "auto"])("a client that negotiates as %s", (mode) => {
  test("is told of each tool from its own meta and schemas", async () => {
    await using client = await connect(mode)
    const [convert, word] = (await client.listTools()).tools
    expect(convert).toMatchObject({ annotations: { readOnlyHint: true }, outputSchema: { required: ["converted"] } })
    expect(word).toMatchObject({ title: "A word", annotations: { readOnlyHint: false, destructiveHint: false } })
    expect(word.outputSchema).toBeUndefined()
  })

  test("gets structured results, and failures and bad input as results for the model to read", async () => {
    await using client = await connect(mode)
    const convert = (amount) => client.callTool({ name: "convert", arguments: { amount } })
    expect((await convert(2)).structuredContent).toEqual({ converted: 6 })
    expect(await convert(-1)).toMatchObject({ isError: true, content: [{ text: "No debts." }] })
    expect(await convert("two")).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("amount") }],
    })
    expect((await client.callTool({ name: "word" })).content).toEqual([{ type: "text", text: "hi" }])
    await expect(client.callTool({ name: "rob" })).rejects.toThrow("The tools are: convert, word, hang")
  })
})

test("a call that the client gives up on is interrupted", async () => {
  await using client = await connect("auto")
  const giveUp = new AbortController()
  const call = client.callTool({ name: "hang" }, { signal: giveUp.signal }).catch(() => "given up")
  await hang.started.promise
  giveUp.abort()
  expect([await call, (await hang.stopped.promise).type]).toEqual(["given up", "abort"])
})

test("tools are served on stdio too", async () => {
  const program = `import { Effect, Schema } from "effect"
    import { defineTool } from "theseus-missions"
    import { officialSdk, serveStdio } from "theseus-missions/mcp"
    const tools = [defineTool({ name: "word", description: "Say", input: Schema.Struct({}), execute: () => "hi" })]
    await Effect.runPromise(Effect.provide(serveStdio({ name: "words", version: "1", tools }), officialSdk))`
  const cwd = join(import.meta.dir, "../../..")
  await using client = await connect(
    "legacy",
    new StdioClientTransport({ command: process.execPath, args: ["-e", program], cwd }),
  )
  expect((await client.callTool({ name: "word" })).content).toEqual([{ type: "text", text: "hi" }])
})
