import { expect, test } from "bun:test"
import * as BunHttpServer from "@effect/platform-bun/BunHttpServer"
import { Context, Effect, Layer, Stream } from "effect"
import { HttpRouter, HttpServer } from "effect/http"
import { HttpApi, HttpApiBuilder } from "effect/http-api"
import { inMemory, RuntimeBus } from "theseus-missions"
import { runtimeBusContract } from "theseus-missions/testing"
import { Api, Refusals } from "./contract.js"
import { ApiError, httpBus } from "./index.js"
import { serveBus } from "./serve-bus.js"

/** Watching and sending go over a socket. The owner's side stays with the store, as it does in the daemon. */
const overHttp = (alter = (events) => events) =>
  Effect.gen(function* () {
    const owner = yield* RuntimeBus
    const handlers = serveBus({
      events: (id, after) => Effect.succeed(alter(owner.events(id, after))),
      send: (id, command) =>
        Effect.mapError(owner.send(id, command), ({ message }) => new ApiError({ kind: "state", message })),
    })
    const routes = HttpApiBuilder.layer(HttpApi.make("theseus").add(Api.groups.bus)).pipe(
      Layer.provide(Layer.provide(handlers, Refusals.layer)),
    )
    const server = BunHttpServer.layer({ hostname: "127.0.0.1", port: 0 })
    const served = yield* Layer.build(
      Layer.provideMerge(HttpRouter.serve(routes, { disableLogger: true, disableListenLog: true }), server),
    )
    const url = `http://127.0.0.1:${Context.get(served, HttpServer.HttpServer).address.port}`
    const { events, send } = yield* Effect.provide(RuntimeBus, httpBus({ url, token: "unchecked" }))
    return { ...owner, events, send }
  }).pipe(Layer.effect(RuntimeBus), Layer.provideMerge(inMemory))

for (const { name, test: contract } of runtimeBusContract) {
  test(`over HTTP: ${name}`, () => Effect.runPromise(Effect.provide(contract, overHttp())))
}

test("a watcher whose connection breaks after each event misses and repeats none", async () => {
  let connections = 0
  const breaking = (events) => {
    connections++
    return Stream.flatMap(events, (event) => Stream.concat(Stream.succeed(event), Stream.fail("cut")))
  }
  await Effect.runPromise(Effect.provide(runtimeBusContract[0].test, overHttp(breaking)))
  expect(connections).toBe(4)
})
