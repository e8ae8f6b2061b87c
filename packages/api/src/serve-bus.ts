import { Effect, type Layer, Stream } from "effect"
import { HttpApiBuilder, type HttpApiGroup } from "effect/http-api"
import type { BusEvent, Command } from "#core"
import type { ApiError } from "./api-error.js"
import { Api, type Frame, type Refusals } from "./contract.js"

interface BusServer {
  /** Fails before any event is sent if the mission cannot be watched. */
  events(id: string, after: number): Effect.Effect<Stream.Stream<BusEvent, unknown>, ApiError>
  send(id: string, command: Command): Effect.Effect<unknown, ApiError>
}

/** The server's end of `httpBus`. */
export const serveBus = (bus: BusServer): Layer.Layer<HttpApiGroup.Service<"theseus", "bus">, never, Refusals> =>
  HttpApiBuilder.group(Api, "bus", (handlers) =>
    handlers.handleAll({
      events: ({ params, query, headers }) =>
        Effect.map(bus.events(params.id, headers["last-event-id"] ?? query.after ?? 0), (events) =>
          // A stream that breaks just stops short of its end, and the client comes back for the rest.
          Stream.map(events, frameOf).pipe(Stream.concat(Stream.succeed(end)), Stream.ignore),
        ),
      send: ({ params, payload }) => Effect.asVoid(bus.send(params.id, payload)),
    }),
  )

const frameOf = (data: BusEvent): Frame =>
  "seq" in data ? { event: "message", id: String(data.seq), data } : { event: "delta", data }

const end: Frame = { event: "end", data: "closed" }
