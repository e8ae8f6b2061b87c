import { Context, type Effect, type JsonSchema, Schema, type Scope } from "effect"

/** What Theseus needs of an MCP library. `officialSdk` provides it. */
export interface McpSdk {
  /** A stateless Streamable HTTP handler. It checks neither Host, Origin nor a token: that is for whoever mounts it. */
  http(endpoint: Endpoint): Effect.Effect<(request: Request) => Promise<Response>, never, Scope.Scope>
  /** Serves this process's stdin and stdout, until stdin closes. */
  stdio(endpoint: Endpoint): Effect.Effect<void>
  /** Passes each message on stdin to a Streamable HTTP server, by no proxy, and its replies to stdout, until stdin closes. */
  bridge(locate: Effect.Effect<HttpTarget, { readonly message: string }>): Effect.Effect<void>
  /** Starts or reaches a server, until the scope closes. */
  connect(target: Target): Effect.Effect<Connection, McpUnavailable, Scope.Scope>
}

export const McpSdk: Context.Service<McpSdk, McpSdk> = Context.Service("theseus/McpSdk")

export interface HttpTarget {
  readonly url: string
  readonly headers?: Readonly<Record<string, string>>
}

export interface StdioTarget {
  readonly command: string
  readonly args?: ReadonlyArray<string>
  /** On top of HOME, PATH and the like. No other variable of this process is passed on. */
  readonly env?: Readonly<Record<string, string>>
  readonly cwd?: string
}

export type Target = HttpTarget | StdioTarget

export interface Connection {
  readonly listTools: Effect.Effect<ReadonlyArray<ToolListing>, McpUnavailable>
  callTool(name: string, input: Record<string, unknown>): Effect.Effect<ToolResult, McpUnavailable>
}

/** A server in the protocol's own terms, with its services provided. */
export interface Endpoint {
  readonly name: string
  readonly version: string
  readonly instructions?: string | undefined
  readonly tools: ReadonlyArray<ToolListing>
  callTool(name: string, input: unknown): Effect.Effect<ToolResult, McpUnknown>
  readonly resources?: Resources<never, McpUnknown> | undefined
}

export interface ToolListing extends ToolHints {
  readonly name: string
  readonly description: string
  readonly inputSchema: JsonSchema.JsonSchema
  readonly outputSchema?: JsonSchema.JsonSchema
}

/** What a host is told of a tool, beyond its signature. */
export interface ToolHints {
  readonly title?: string
  readonly annotations?: {
    readonly readOnlyHint?: boolean
    readonly destructiveHint?: boolean
    readonly idempotentHint?: boolean
    readonly openWorldHint?: boolean
  }
  readonly _meta?: Readonly<Record<string, unknown>>
}

export interface ToolResult {
  readonly content: ReadonlyArray<{ readonly type: "text"; readonly text: string }>
  readonly structuredContent?: unknown
  readonly isError: boolean
}

/** A family of texts that a host can read by URI. */
export interface Resources<R, E = { readonly message: string }> {
  readonly name: string
  readonly description: string
  /** Such as `theseus://missions/{id}/report`. */
  readonly uriTemplate: string
  readonly mimeType: string
  readonly list: Effect.Effect<ReadonlyArray<{ readonly uri: string; readonly name: string }>, E, R>
  read(uri: string): Effect.Effect<string, E, R>
}

/** A server cannot be reached, has died, or does not answer. */
export class McpUnavailable extends Schema.TaggedError<McpUnavailable>()("McpUnavailable", {
  message: Schema.String,
}) {}

/** The request names a tool or a resource that is not there. */
export class McpUnknown extends Schema.TaggedError<McpUnknown>()("McpUnknown", { message: Schema.String }) {}
