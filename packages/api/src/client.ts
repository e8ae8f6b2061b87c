import { Effect, Layer, Predicate, Redacted, Schedule, Stream } from "effect"
import { FetchHttpClient, HttpClient, HttpClientRequest } from "effect/http"
import { HttpApiClient } from "effect/http-api"
import { type BusEvent, CapsuleUnavailable, RuntimeBus, RuntimeBusRefused } from "#core"
import { ApiError } from "./api-error.js"
import { Api } from "./contract.js"

export interface Connection {
  /** Such as `http://127.0.0.1:7433`. */
  readonly url: string
  /** The contents of `THESEUS_HOME/token`. */
  readonly token: string | Redacted.Redacted
}

export type ApiClient = HttpApiClient.ForApi<typeof Api>

/** A method for each route, such as `client.missions.show({ params: { id } })`. */
export const apiClient = ({ url, token }: Connection): Effect.Effect<ApiClient> =>
  HttpApiClient.make(Api, {
    baseUrl: url,
    transformClient: HttpClient.mapRequest(
      HttpClientRequest.bearerToken(Redacted.isRedacted(token) ? token : token.trim()),
    ),
  }).pipe(Effect.provide(direct))

/** Bun sends even a request for loopback through HTTP_PROXY, token and all. Other runtimes ignore the option. */
const direct = Layer.provide(
  FetchHttpClient.layer,
  Layer.succeed(FetchHttpClient.RequestInit, { proxy: false } as RequestInit),
)

/** How long a watcher goes on trying, while the daemon is away. */
const reconnecting = Schedule.spaced("250 millis").pipe(Schedule.upTo({ duration: "1 minute" }))

/**
 * The RuntimeBus over HTTP, for watching and steering. A watcher that loses its connection takes up where it was.
 * Missions are run by the daemon, so the owner's side of the bus is not here.
 */
export const httpBus = (connection: Connection): Layer.Layer<RuntimeBus> =>
  Layer.effect(
    RuntimeBus,
    Effect.map(apiClient(connection), ({ bus }): RuntimeBus => {
      const unavailable = (error: unknown) => {
        const why = Predicate.hasProperty(error, "message") ? error.message : error
        return new CapsuleUnavailable({ message: `The daemon at ${connection.url} cannot be used: ${why}` })
      }

      const events = (id: string, after = 0) => {
        let seen = after
        return Stream.unwrap(
          Effect.suspend(() => bus.events({ params: { id }, query: {}, headers: { "last-event-id": seen } })),
        ).pipe(
          Stream.concat(Stream.fail("the connection closed")),
          Stream.takeWhile(({ event }) => event !== "end"),
          Stream.map(({ data }) => {
            const event = data as BusEvent
            if ("seq" in event) seen = event.seq
            return event
          }),
          Stream.retry(Schedule.while(reconnecting, ({ input }) => !(input instanceof ApiError))),
          Stream.mapError(unavailable),
        )
      }

      return {
        events: (id, after) => Stream.suspend(() => events(id, after)),
        send: (id, payload) =>
          Effect.mapError(bus.send({ params: { id }, payload } as Parameters<typeof bus.send>[0]), (error) =>
            error instanceof ApiError && ["usage", "state", "not-found"].includes(error.kind)
              ? new RuntimeBusRefused({ message: error.message })
              : unavailable(error),
          ).pipe(Effect.asVoid),
        publish: () => Effect.void,
        awaitCommand: () => Effect.never,
        inbox: () => unavailable("only the daemon itself can run a mission on this bus"),
      }
    }),
  )
