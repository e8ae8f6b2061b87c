import type * as Sdk from "@modelcontextprotocol/server"
import { Effect, Layer } from "effect"
import { bridge } from "./bridge.js"
import { connect } from "./client.js"
import { type Endpoint, McpSdk, type McpUnknown } from "./sdk.js"

const load = Effect.promise(() => import("@modelcontextprotocol/server"))

/** `@modelcontextprotocol/server` and `/client`, each loaded when it is first used. */
export const officialSdk: Layer.Layer<McpSdk> = Layer.succeed(McpSdk, {
  http: Effect.fnUntraced(function* (endpoint) {
    const handler = (yield* load).createMcpHandler(yield* factoryOf(endpoint))
    yield* Effect.addFinalizer(() => Effect.promise(handler.close))
    return (request: Request) => handler.fetch(request)
  }),
  stdio: Effect.fnUntraced(function* (endpoint) {
    const { serveStdio } = yield* Effect.promise(() => import("@modelcontextprotocol/server/stdio"))
    const served = serveStdio(yield* factoryOf(endpoint))
    yield* Effect.callback((resume) => void process.stdin.once("close", () => resume(Effect.void))).pipe(
      Effect.ensuring(Effect.promise(() => served.close())),
    )
  }),
  bridge,
  connect,
})

/** The SDK wants a new server for each request. Its low-level one leaves decoding to the Tool, and so compiles nothing. */
const factoryOf = Effect.fnUntraced(function* (endpoint: Endpoint) {
  const { ProtocolError, ProtocolErrorCode, Server } = yield* load
  const { name, version, instructions, tools, resources } = endpoint
  const runPromise = Effect.runPromiseWith(yield* Effect.context<never>())
  const answer = <A>(effect: Effect.Effect<A, McpUnknown>, { mcpReq }: Sdk.ServerContext) =>
    runPromise(
      Effect.mapError(effect, ({ message }) => new ProtocolError(ProtocolErrorCode.InvalidParams, message)),
      { signal: mcpReq.signal },
    )

  return () => {
    const capabilities = { tools: {}, prompts: {}, logging: {}, ...(resources && { resources: {} }) }
    const server = new Server({ name, version }, { capabilities, ...(instructions && { instructions }) })
    server.setRequestHandler("prompts/list", () => ({ prompts: [] }))
    server.setRequestHandler("tools/list", () => ({ tools: tools as Array<Sdk.Tool> }))
    server.setRequestHandler(
      "tools/call",
      ({ params }, context) =>
        answer(endpoint.callTool(params.name, params.arguments ?? {}), context) as Promise<Sdk.CallToolResult>,
    )
    if (!resources) return server

    const { uriTemplate, mimeType, description } = resources
    server.setRequestHandler("resources/templates/list", () => ({
      resourceTemplates: [{ name: resources.name, uriTemplate, mimeType, description }],
    }))
    server.setRequestHandler("resources/list", async (_, context) => ({
      resources: (await answer(resources.list, context)).map((resource) => ({ ...resource, mimeType })),
    }))
    server.setRequestHandler("resources/read", async ({ params: { uri } }, context) => ({
      contents: [{ uri, mimeType, text: await answer(resources.read(uri), context) }],
    }))
    return server
  }
})
