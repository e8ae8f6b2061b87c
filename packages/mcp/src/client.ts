import type { Client } from "@modelcontextprotocol/client"
import { Effect, Predicate, Schema, type Scope } from "effect"
import { type Connection, McpUnavailable, type Target, type ToolListing, type ToolResult } from "./sdk.js"

/** Whoever calls has a limit of their own. The SDK's would be a minute. */
const unlimited = 2 ** 31 - 1

export const connect = Effect.fnUntraced(function* (
  target: Target,
): Effect.fn.Return<Connection, McpUnavailable, Scope.Scope> {
  const { Client, ProtocolError, SdkHttpError } = yield* Effect.promise(() => import("@modelcontextprotocol/client"))
  // It is not quoted, since it may hold a key.
  if ("url" in target && !URL.canParse(target.url))
    return yield* new McpUnavailable({ message: "its url is not valid" })
  let said = ""
  const transport = yield* transportTo(target, (text) => {
    said = (said + text).slice(-500)
  })
  const unavailable = (cause: unknown) => {
    const status = cause instanceof SdkHttpError ? `HTTP ${cause.status}: ` : ""
    // It may hold a whole web page.
    const why =
      status +
      String(Predicate.hasProperty(cause, "message") ? cause.message : cause)
        .slice(0, 300)
        .toWellFormed()
    return new McpUnavailable({ message: `${why}${said && `. Its last output: ${said.trim()}`}` })
  }
  // On stdio, finding out whether a server speaks the newer revision would start it twice.
  const mode = "url" in target ? "auto" : "legacy"
  const client = new Client({ name: "theseus", version: "1" }, { versionNegotiation: { mode } })
  const ask = <A>(request: (client: Client, options: { signal: AbortSignal; timeout: number }) => Promise<A>) =>
    Effect.tryPromise({ try: (signal) => request(client, { signal, timeout: unlimited }), catch: unavailable })

  yield* Effect.addFinalizer(() => Effect.ignore(Effect.tryPromise(() => transport.close())))
  yield* ask((client, options) => client.connect(transport, options))
  return {
    // The SDK's own `listTools` refuses the whole list for one tool's schema.
    listTools: ask(async (client, options) => {
      const found: Array<ToolListing> = []
      const cursors = new Set<string | null | undefined>(client.getServerCapabilities()?.tools ? [undefined] : [])
      for (const cursor of cursors) {
        const page = await client.request({ method: "tools/list", params: cursor ? { cursor } : {} }, Page, options)
        found.push(...page.tools.flatMap(listingIn))
        if (page.nextCursor) cursors.add(page.nextCursor)
      }
      return found
    }),
    callTool: (name, input) =>
      ask((client, options) =>
        client.callTool({ name, arguments: input }, options).then(
          ({ content, structuredContent, isError = false }): ToolResult => ({
            content: content.map((block) => ({ type: "text", text: textOf(block) })),
            structuredContent,
            isError,
          }),
          // A server that refuses a call is alive and well.
          (error): ToolResult => {
            if (!(error instanceof ProtocolError)) throw error
            return { content: [{ type: "text", text: error.message }], isError: true }
          },
        ),
      ),
  }
})

const Page = Schema.toStandardSchemaV1(
  Schema.Struct({ tools: Schema.Array(Schema.Unknown), nextCursor: Schema.optional(Schema.NullOr(Schema.String)) }),
)

const listingIn = (tool: unknown): ReadonlyArray<ToolListing> => {
  const { name, description, inputSchema } = Predicate.isObject(tool) ? tool : ({} as Record<string, unknown>)
  if (!Predicate.isString(name)) return []
  const schema = { ...(Predicate.isObject(inputSchema) && inputSchema), type: "object" as const }
  return [{ name, description: Predicate.isString(description) ? description : "", inputSchema: schema }]
}

const textOf = (block: Awaited<ReturnType<Client["callTool"]>>["content"][number]): string => {
  if (block.type === "text") return block.text
  if (block.type === "resource_link") return block.uri
  return block.type === "resource" && "text" in block.resource ? block.resource.text : `[${block.type} left out]`
}

const transportTo = (target: Target, onStderr: (text: string) => void) =>
  Effect.promise(async () => {
    if ("url" in target) {
      const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client")
      const url = new URL(target.url)
      // Bun would send even a request for loopback through HTTP_PROXY.
      const direct = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname) && { proxy: false }
      return new StreamableHTTPClientTransport(url, { requestInit: { headers: { ...target.headers }, ...direct } })
    }
    const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio")
    const transport = new StdioClientTransport({ ...target, args: [...(target.args ?? [])], stderr: "pipe" })
    transport.stderr?.on("data", (chunk) => onStderr(String(chunk)))
    return transport
  })
