import * as BunHttpServer from "@effect/platform-bun/BunHttpServer"
import { Cause, Context, Effect, Layer, Logger } from "effect"
import { HttpEffect, HttpRouter, HttpServer } from "effect/http"
import { protocol } from "#api"
import { Missions, type MissionsError, refuse } from "#harness"
import { mcpHandler, officialSdk } from "#mcp"
import { version } from "./about.js"
import { guard, refusal } from "./guard.js"
import { becomeDaemon, configuredPort, defaultPort } from "./instance.js"
import { cappedFile, logPath } from "./log-file.js"
import { Access } from "./mcp/access.js"
import { mcpServer } from "./mcp/server.js"
import { pageRoutes } from "./page.js"
import { MissionQueue } from "./queue.js"
import { apiRoutes } from "./routes.js"
import { ensureToken } from "./token.js"

/** Six bytes for each character of the longest goal, with room for its criteria. */
const largestBody = 4 * 2 ** 20

const routes = Layer.mergeAll(
  apiRoutes,
  pageRoutes,
  Layer.unwrap(
    Effect.map(mcpHandler(mcpServer), (fetch) => HttpRouter.add("*", "/mcp", HttpEffect.fromWebHandler(fetch))),
  ).pipe(Layer.provide(Access.layer)),
  HttpRouter.add("*", "*", refusal("not-found", "There is no such route. /api/openapi.json lists them.")),
)

const listen = (port: number) =>
  Layer.build(
    BunHttpServer.layer({
      hostname: "127.0.0.1",
      port,
      maxRequestBodySize: largestBody,
      gracefulShutdownTimeout: "1 second",
    }),
  ).pipe(
    Effect.catchCause((cause) => {
      const message = `Cannot listen on 127.0.0.1:${port} (${Cause.prettyErrors(cause)[0]?.message}). If another program has that port, set THESEUS_PORT to a free one.`
      return refuse("port", message)
    }),
  )

/** Is the home's daemon until it is interrupted, which leaves its missions to be resumed. */
export const runDaemon: Effect.Effect<never, MissionsError, Missions> = Effect.gen(function* () {
  const missions = yield* Missions
  const { home } = missions
  const announce = yield* becomeDaemon(home)

  return yield* Effect.gen(function* () {
    yield* ensureToken(home)
    // A store that cannot be opened is better said now than at each request. And no mission starts without the port.
    yield* missions.list({ limit: 1 })
    const listening = yield* listen((yield* configuredPort(home)) ?? defaultPort)
    const served = HttpRouter.serve(routes, { middleware: guard(home), disableLogger: true, disableListenLog: true })
    yield* Layer.build(Layer.provide(served, [MissionQueue.layer, officialSdk, Layer.succeedContext(listening)]))

    const { address } = Context.get(listening, HttpServer.HttpServer)
    const port = "port" in address ? address.port : 0
    yield* announce({ pid: process.pid, port, version, protocol })
    yield* Effect.logInfo(`Listening on http://127.0.0.1:${port}`)
    return yield* Effect.onInterrupt(Effect.never, () => Effect.logInfo("Stopping"))
  }).pipe(
    Effect.scoped,
    Effect.tapError(({ message }) => Effect.logError(message)),
    Effect.provide(Logger.layer([cappedFile(logPath(home))], { mergeWithExisting: true })),
  )
}).pipe(Effect.scoped)
