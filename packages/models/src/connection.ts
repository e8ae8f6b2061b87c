import { Deferred, Duration, Effect, Option, Queue, Redacted, type Scope } from "effect"
import type { Endpoint } from "./endpoint.js"
import { Fault } from "./fault.js"
import { parseObject } from "./parts.js"

/** Client options that both SDKs take. They leave keys, retries and timeouts to this package. */
export interface ClientOptions {
  readonly baseURL: string
  readonly apiKey: string
  readonly maxRetries: 0
  readonly timeout: number
  readonly logLevel: "off"
  readonly fetch: (url: string | URL | Request, init?: RequestInit) => Promise<Response>
  /** For a request that a document answers, and not a stream. */
  readonly plainFetch: ClientOptions["fetch"]
}

export interface Connection {
  readonly client: ClientOptions
  /** Fails once the server has sent too much, or no byte for the idle timeout. Keep-alives count, though the SDKs hide them. */
  readonly watchdog: Effect.Effect<never, Fault>
}

/** The SDKs add headers from variables of their own, which would carry one service's secrets to another. */
const sentHeaders = new Set(["accept", "content-type", "user-agent", "anthropic-version", "anthropic-beta"])

/** A stream of events spends about 200 bytes on a token, so this is over twice the longest reply of any model. */
const mostMebibytes = 64

/** The HTTP side of one attempt. Closing the scope aborts the request. */
export const connect: (
  endpoint: Endpoint,
  idleTimeout: Duration.Duration,
) => Effect.Effect<Connection, never, Scope.Scope> = Effect.fnUntraced(function* (endpoint, idleTimeout) {
  const signal = yield* Effect.abortSignal
  const activity = yield* Queue.dropping<void>(1)
  const flooded = yield* Deferred.make<never, Fault>()

  const send: ClientOptions["fetch"] = async (url, init) => {
    const headers = new Headers([...new Headers(init?.headers)].filter(([name]) => sentHeaders.has(name)))
    if (endpoint.key !== undefined) headers.set("authorization", `Bearer ${Redacted.value(endpoint.key)}`)
    const own = Object.entries(Redacted.value(endpoint.headers))
    for (const [name, value] of own) headers.set(name, value)
    const body = typeof init?.body === "string" ? withoutLoneSurrogates(init.body) : null
    const request = {
      ...init,
      headers,
      body,
      signal,
      // A redirect to another host drops `Authorization`, and no other header.
      redirect: own.length > 0 ? "manual" : "follow",
      // Bun's fetch gives up after five quiet minutes unless this is false.
      timeout: false,
      ...(endpoint.proxy !== undefined && { proxy: endpoint.proxy ? endpoint.proxy.url.href : false }),
    } as RequestInit

    Queue.offerUnsafe(activity, undefined)
    const response = await fetch(url, request)
    Queue.offerUnsafe(activity, undefined)

    let room = mostMebibytes * 2 ** 20
    const watch = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, output) => {
        Queue.offerUnsafe(activity, undefined)
        room -= chunk.length
        if (room >= 0) output.enqueue(chunk)
        else Deferred.doneUnsafe(flooded, Effect.fail(new Fault({ kind: "oversized", detail: `${mostMebibytes} MiB` })))
      },
    })
    return new Response(response.body?.pipeThrough(watch), response)
  }

  const silence = Effect.timeoutOrElse(Queue.take(activity), {
    duration: idleTimeout,
    orElse: () => new Fault({ kind: "silent", detail: `nothing arrived for ${Duration.format(idleTimeout)}` }),
  })

  return {
    client: {
      baseURL: endpoint.url.href,
      // Any key stops an SDK from searching for one. The real key, if there is one, is added by `send`.
      apiKey: "unused",
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      logLevel: "off",
      fetch: (url, init) => send(url, init).then(asStream),
      plainFetch: send,
    },
    // The clock starts with the request, after the SDK has loaded.
    watchdog: Effect.raceFirst(Effect.andThen(Queue.take(activity), Effect.forever(silence)), Deferred.await(flooded)),
  }
})

/** Services refuse half a surrogate pair. `JSON.stringify` escapes only those halves, so they are easy to find. */
const withoutLoneSurrogates = (json: string): string =>
  json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found === "\\\\" ? found : "\ufffd"))

/** The SDKs read a document sent with status 200 as an empty stream, which would lose the error it holds. */
const asStream = async (response: Response): Promise<Response> => {
  if (!response.ok || !/json|html/.test(response.headers.get("content-type") ?? "")) return response
  const document = Option.getOrUndefined(parseObject(await response.text()))
  const error = document?.error ?? { code: 404, message: "the answer is a document, not an event stream" }
  return new Response(`event: error\ndata: ${JSON.stringify({ error })}\n\n`, { headers: response.headers })
}
