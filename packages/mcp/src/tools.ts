import { Duration, Effect, Predicate, RcRef, type Scope } from "effect"
import { type Tool, ToolInputError } from "#core"
import { type Connection, McpSdk, McpUnavailable, type Target, type ToolListing, type ToolResult } from "./sdk.js"

/** Another program's MCP server. */
export type RemoteServer = Target & {
  /** Its tools are called `NAME__TOOL`, and have the capability `mcp.NAME`. */
  readonly name: string
  /** The tools that change nothing, or `true` for all. What a server says of its own tools is not trusted. */
  readonly readonly?: boolean | ReadonlyArray<string> | undefined
  /** For connecting, and for each call. By default, 2 minutes. */
  readonly timeout?: Duration.Input | undefined
}

export type RemoteTool = Tool<Record<string, unknown>, ToolResult, McpUnavailable, never>

/**
 * A server's tools as Tools, connected for as long as the scope lasts. A call that it does not answer is a failure
 * that the model is shown, and is never sent again; the next call connects afresh. Given the `listings` of an earlier
 * look, it does not connect until the first call.
 */
export const mcpTools = Effect.fnUntraced(function* (
  server: RemoteServer,
  listings?: ReadonlyArray<ToolListing>,
): Effect.fn.Return<ReadonlyArray<RemoteTool>, McpUnavailable, McpSdk | Scope.Scope> {
  const use = yield* connection(server)
  return (listings ?? (yield* use(({ listTools }) => listTools))).map(({ name, description = "", inputSchema }) => {
    const tool = nameOf(server.name, name)
    const readonly = server.readonly === true || (Array.isArray(server.readonly) && server.readonly.includes(name))
    return {
      name: tool,
      description,
      inputSchema: { properties: {}, ...inputSchema },
      meta: { mutation: readonly ? "readonly" : "write", capabilities: [`mcp.${server.name}`] },
      decode: (raw) =>
        Predicate.isObject(raw)
          ? Effect.succeed(raw as Record<string, unknown>)
          : Effect.fail(new ToolInputError({ tool, message: `The input for ${tool} must be an object.` })),
      execute: (input) => use(({ callTool }) => callTool(name, input)),
      validate: Effect.succeed,
      present: ({ content, structuredContent, isError }) =>
        Effect.succeed({
          text: content.map(({ text }) => text).join("\n") || (JSON.stringify(structuredContent) ?? ""),
          isError,
        }),
      presentFailure: ({ message }) =>
        Effect.succeed({ text: readonly ? message : `${message} The call may have taken effect.`, isError: true }),
    }
  })
})

/** What a server offers now. */
export const listTools = (server: RemoteServer): Effect.Effect<ReadonlyArray<ToolListing>, McpUnavailable, McpSdk> =>
  Effect.scoped(Effect.flatMap(connection(server), (use) => use(({ listTools }) => listTools)))

const connection = Effect.fnUntraced(function* ({ name, readonly: _, timeout = "2 minutes", ...target }: RemoteServer) {
  const sdk = yield* McpSdk
  const current = yield* RcRef.make({ acquire: sdk.connect(target), idleTimeToLive: Duration.infinity })
  const silent = new McpUnavailable({ message: `no answer in ${Duration.format(Duration.fromInputUnsafe(timeout))}` })
  return <A>(request: (connection: Connection) => Effect.Effect<A, McpUnavailable>) =>
    Effect.flatMap(RcRef.get(current), request).pipe(
      Effect.timeoutOrElse({ duration: timeout, orElse: () => Effect.fail(silent) }),
      Effect.scoped,
      Effect.tapError(() => RcRef.invalidate(current)),
      Effect.mapError(
        ({ message }) =>
          new McpUnavailable({ message: `The MCP server ${name} failed: ${message.replace(/(?<![.?!])$/, ".")}` }),
      ),
    )
})

/**
 * Model APIs take 64 letters, digits, `_` and `-`, and a host puts its own prefix in front. A name that has to be
 * changed gets a mark that keeps it apart.
 */
const nameOf = (server: string, tool: string): string => {
  const name = `${server}__${tool}`
  if (/^[\w-]{1,48}$/.test(name)) return name
  const mark = [...name].reduce((hash, char) => (hash * 31 + (char.codePointAt(0) ?? 0)) % 36 ** 5, 7).toString(36)
  return `${name.replace(/[^\w-]/g, "_").slice(0, 42)}_${mark}`
}
