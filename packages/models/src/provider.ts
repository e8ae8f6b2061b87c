import { Clock, Duration, Effect, Layer, Result, Schedule } from "effect"
import { LLMProvider, type ModelListener, type ModelRequest, type Reply, type ReplyUsage } from "#core"
import { type ClientOptions, connect } from "./connection.js"
import { type EndpointDefaults, type EndpointOptions, ModelConfigError, resolveEndpoint } from "./endpoint.js"
import { classify, explain, Fault } from "./fault.js"
import { isBlank, type Part, pack, type RawCall } from "./parts.js"
import { findListing, type Tokens } from "./price.js"
import { type RetryOptions, retrySchedule } from "./retry.js"
import { blamedTool } from "./tool-schemas.js"

export interface ModelOptions extends EndpointOptions, RetryOptions {
  /** The id that the service knows, with no provider before it. */
  readonly model: string
  /** The most tokens in one reply, reasoning included. */
  readonly maxOutputTokens?: number | undefined
  /** For a model that the price table does not list. */
  readonly contextWindow?: number | undefined
  /** How long the server may send nothing. Default 10 minutes, and 30 for `compat`. */
  readonly idleTimeout?: Duration.Input | undefined
}

interface Completion {
  readonly parts: ReadonlyArray<Part<RawCall>>
  readonly stop: Reply["stop"]
  readonly tokens: Tokens | undefined
}

/** Yields text as it arrives. Returns the whole reply, or nothing if the stream ended too soon. */
export type ReplyStream = AsyncGenerator<string, Completion | undefined>

/** All that differs between services. */
export interface Service<Body> {
  /** What comes before the slash in a model ref. */
  readonly name: string
  readonly endpoint: EndpointDefaults
  /** The seller's id in the price table. Without one, the endpoint's address decides. */
  readonly seller?: string
  readonly idleTimeout: Duration.Input
  readonly encode: (request: ModelRequest) => Body
  readonly stream: (body: Body, client: ClientOptions) => ReplyStream
}

export const providerLayer = <Body>(
  options: ModelOptions,
  service: Service<Body>,
): Layer.Layer<LLMProvider, ModelConfigError> => Layer.effect(LLMProvider, makeProvider(options, service))

const makeProvider = Effect.fnUntraced(function* <Body>(options: ModelOptions, service: Service<Body>) {
  if (isBlank(options.model)) {
    return yield* new ModelConfigError({ message: `The model has no id. Write it as ${service.name}/ID.` })
  }
  const model = `${service.name}/${options.model}`
  const endpoint = yield* resolveEndpoint(model, options, service.endpoint)
  const seller = service.seller === undefined ? { providerApiUrl: endpoint.url.href } : { providerId: service.seller }
  const listing = yield* findListing(options.model, seller)
  const contextWindow = options.contextWindow ?? listing?.contextWindow
  const idleTimeout = Duration.fromInputUnsafe(options.idleTimeout ?? service.idleTimeout)
  let hasAnswered = false

  const attempt = Effect.fnUntraced(function* (body: Body, listener: ModelListener) {
    const { client, watchdog } = yield* connect(endpoint, idleTimeout)
    return yield* Effect.raceFirst(drain(service.stream(body, client), listener), watchdog)
  }, Effect.scoped)

  const unfit = new Set<string>()
  const send: (
    request: ModelRequest,
    listener: ModelListener,
  ) => Effect.Effect<Completion & { readonly body: Body }, Fault> = Effect.fnUntraced(function* (request, listener) {
    const schedule = Schedule.tap(retrySchedule(options, hasAnswered), ({ input, attempt, duration }) =>
      listener.onRetry({
        attempt,
        delayMillis: Math.round(Duration.toMillis(duration)),
        message: explain(input, model, endpoint).message,
      }),
    )
    const tools = request.tools.filter(({ name }) => !unfit.has(name))
    const body = service.encode({ ...request, tools })
    const sent = yield* Effect.result(Effect.retry(attempt(body, listener), schedule))
    if (Result.isSuccess(sent)) return { ...sent.success, body }

    const blamed = blamedTool(sent.failure, tools)
    if (blamed === undefined) return yield* sent.failure
    unfit.add(blamed)
    const message = `The tool ${blamed} is left out: ${explain(sent.failure, model, endpoint).message}`
    yield* listener.onRetry({ attempt: 1, delayMillis: 0, message })
    return yield* send(request, listener)
  })

  const generate = Effect.fn("LLMProvider.generate")(function* (request: ModelRequest, listener: ModelListener) {
    const { body, parts, stop, ...counted } = yield* Effect.mapError(send(request, listener), (fault) =>
      explain(fault, model, endpoint),
    )
    hasAnswered = true
    // No prompt has no tokens, so a count of none is no count. Without an estimate, no budget would hold.
    const tokens = counted.tokens?.input ? counted.tokens : estimate(body, parts)
    const usage: ReplyUsage = {
      inputTokens: tokens.input,
      outputTokens: tokens.output,
      cachedTokens: tokens.cacheRead,
      costUsd: listing ? yield* listing.cost(tokens) : null,
      ...(tokens !== counted.tokens && { estimated: true }),
    }
    return { model, ...pack(parts, stop), stop, usage }
  })

  return LLMProvider.of({
    model,
    priced: listing !== undefined,
    ...(contextWindow !== undefined && { contextWindow }),
    generate,
  })
})

export const tokensIn = (value: unknown): number =>
  Math.ceil(new TextEncoder().encode(JSON.stringify(value)).length / 4)

const estimate = (sent: unknown, received: unknown): Tokens => ({
  input: tokensIn(sent),
  output: tokensIn(received),
  cacheRead: 0,
  cacheWrite: 0,
})

/** In characters. Several times what any model writes, and little enough for the reply to be stored. */
const longestText = 2 * 2 ** 20

const drain = Effect.fnUntraced(function* (stream: ReplyStream, listener: ModelListener) {
  const clock = yield* Clock.Clock
  const next = Effect.tryPromise({
    try: () => stream.next(),
    catch: (thrown) => classify(thrown, clock.currentTimeMillisUnsafe()),
  })
  let step = yield* next
  let length = 0
  while (!step.done) {
    length += step.value.length
    if (length > longestText) return yield* new Fault({ kind: "oversized", detail: `${longestText} characters` })
    if (step.value !== "") yield* listener.onText(step.value)
    step = yield* next
  }
  return step.value ?? (yield* new Fault({ kind: "transient", detail: "the stream ended before the reply did" }))
})
