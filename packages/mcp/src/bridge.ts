import type { JSONRPCMessage, JSONRPCRequest, RequestId } from "@modelcontextprotocol/server"
import { Effect, FiberMap, Predicate, Result, Schema, Stream } from "effect"
import type { HttpTarget } from "./sdk.js"

type Locate = Effect.Effect<HttpTarget, { readonly message: string }>

const Incoming = Schema.fromJsonString(
  Schema.StructWithRest(
    Schema.Struct({
      id: Schema.optionalKey(Schema.Union([Schema.String, Schema.Finite])),
      method: Schema.String,
      params: Schema.optionalKey(Schema.JsonObject),
    }),
    [Schema.Record(Schema.String, Schema.Unknown)],
  ),
)

const reply = (message: unknown) =>
  Effect.callback<void>(
    (resume) => void process.stdout.write(`${JSON.stringify(message)}\n`, () => resume(Effect.void)),
  )

const replyError = (id: RequestId | null, code: number, message: string) =>
  reply({ jsonrpc: "2.0", id, error: { code, message } })

/** The server is stateless, so each request is an exchange of its own, and the server is looked for afresh. */
export const bridge: (locate: Locate) => Effect.Effect<void> = Effect.fnUntraced(function* (locate: Locate) {
  const inFlight = yield* FiberMap.make<unknown, void, never>()
  const lines = Stream.fromAsyncIterable<Uint8Array, unknown>(process.stdin, String).pipe(
    Stream.decodeText(),
    Stream.splitLines,
    Stream.filter((line) => line.trim() !== ""),
  )
  yield* Stream.runForEach(lines, (line) => {
    const decoded = Schema.decodeUnknownResult(Incoming)(line)
    if (Result.isFailure(decoded)) return replyError(null, -32700, `Not a JSON-RPC request: ${decoded.failure.message}`)
    const { id, method, params } = decoded.success
    if (method === "notifications/cancelled") return FiberMap.remove(inFlight, params?.requestId)
    // No other notification means anything to a server that keeps no session.
    if (id === undefined) return Effect.void
    return Effect.flatMap(locate, (target) => exchange(target, decoded.success as JSONRPCRequest)).pipe(
      Effect.matchEffect({ onSuccess: reply, onFailure: ({ message }) => replyError(id, -32603, message) }),
      FiberMap.run(inFlight, id),
    )
  }).pipe(Effect.ignore)
  yield* FiberMap.awaitEmpty(inFlight)
}, Effect.scoped)

const exchange = Effect.fnUntraced(function* ({ url, headers = {} }: HttpTarget, request: JSONRPCRequest) {
  const { StreamableHTTPClientTransport } = yield* Effect.promise(() => import("@modelcontextprotocol/client"))
  // Bun would send even a request for loopback through HTTP_PROXY.
  const requestInit = { headers, proxy: false }
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit })
  yield* Effect.acquireRelease(
    Effect.promise(() => transport.start()),
    () => Effect.promise(() => transport.close()),
  )
  return yield* Effect.callback<JSONRPCMessage, { readonly message: string }>((resume) => {
    const fail = (cause: unknown) => {
      const why = Predicate.hasProperty(cause, "message") ? cause.message : "the connection closed"
      resume(Effect.fail({ message: `No reply from ${url}: ${why}. The request may have taken effect.` }))
    }
    transport.onmessage = (message) =>
      "method" in message ? void Effect.runFork(reply(message)) : resume(Effect.succeed(message))
    transport.send(request, { onRequestStreamEnd: () => fail(undefined) }).catch(fail)
  })
}, Effect.scoped)
