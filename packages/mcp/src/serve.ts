import { Effect, type Scope } from "effect"
import { callTool, type Presentation, type Tool } from "#core"
import { type Endpoint, McpSdk, McpUnknown, type Resources, type ToolHints, type ToolListing } from "./sdk.js"

/** Any Tool will do. Spread `mcp` onto one to say more than its `meta` does. */
export type ServedTool<R = unknown> = Tool<unknown, unknown, unknown, R> & { readonly mcp?: ToolHints }

export interface McpServer<R> {
  readonly name: string
  readonly version: string
  /** For the host's model. Some hosts show only the first 250 characters. */
  readonly instructions?: string
  readonly tools: ReadonlyArray<ServedTool<R>>
  readonly resources?: Resources<R>
}

/** A `fetch` handler that serves the tools over stateless Streamable HTTP, to clients of 2025 and of 2026. */
export const mcpHandler = <R>(
  server: McpServer<R>,
): Effect.Effect<(request: Request) => Promise<Response>, never, R | McpSdk | Scope.Scope> =>
  Effect.flatMap(endpointOf(server), (endpoint) => McpSdk.use((sdk) => sdk.http(endpoint)))

/** Serves the tools on this process's stdin and stdout, until stdin closes. */
export const serveStdio = <R>(server: McpServer<R>): Effect.Effect<void, never, R | McpSdk> =>
  Effect.flatMap(endpointOf(server), (endpoint) => McpSdk.use((sdk) => sdk.stdio(endpoint)))

/** A tool as `tools/list` gives it. */
export const listingOf = ({ name, description, inputSchema, outputSchema, meta, mcp }: ServedTool): ToolListing => ({
  name,
  description,
  inputSchema,
  // Clients of 2025 take only an object for structured output.
  ...(outputSchema?.type === "object" && { outputSchema }),
  ...mcp,
  annotations: { readOnlyHint: meta.mutation === "readonly", ...mcp?.annotations },
})

const endpointOf = Effect.fnUntraced(function* <R>(server: McpServer<R>): Effect.fn.Return<Endpoint, never, R> {
  const services = yield* Effect.context<R>()
  const { tools, resources } = server
  const provided = <A>(effect: Effect.Effect<A, { readonly message: string }, R>) =>
    Effect.provide(effect, services).pipe(Effect.mapError(({ message }) => new McpUnknown({ message })))

  const call = Effect.fnUntraced(function* (name: string, input: unknown) {
    const tool = tools.find((tool) => tool.name === name)
    const names = tools.map(({ name }) => name).join(", ")
    if (!tool) return yield* new McpUnknown({ message: `There is no tool "${name}". The tools are: ${names}.` })
    // As in a dispatch, whatever goes wrong in a call is for the model to read.
    const { text, isError, structured } = yield* (callTool(tool, input) as Effect.Effect<Presentation, Error, R>).pipe(
      Effect.catch(({ message }) => Effect.succeed<Presentation>({ text: message, isError: true })),
      Effect.provide(services),
    )
    const isStructured = !isError && tool.outputSchema?.type === "object"
    return {
      content: [{ type: "text" as const, text }],
      isError,
      ...(isStructured && { structuredContent: structured }),
    }
  })

  return {
    ...server,
    tools: tools.map(listingOf),
    callTool: call,
    resources: resources && {
      ...resources,
      list: provided(resources.list),
      read: (uri) => provided(resources.read(uri)),
    },
  }
})
