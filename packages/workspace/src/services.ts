import { join } from "node:path"
import { Duration, Effect, Fiber, FileSystem, Latch, Schedule, type Scope } from "effect"
import { quoted } from "#toolchains"
import type { Checkout } from "./checkout.js"
import { removeTree } from "./process.js"
import { forward, isTaken, offering } from "./relay.js"
import { fetchedAt, runIn } from "./run-in.js"
import type { Service } from "./surroundings.js"
import type { TaskGen } from "./system.js"
import { sharesLoopback } from "./turns.js"
import { Workspace } from "./workspace.js"

const longestStart = 60_000

export interface Served {
  /** The checkout, whose commands now reach the ports. */
  readonly checkout: Checkout
  /** Why a service is not running. Those after it were not started. */
  readonly failure?: { readonly message: string; readonly output: string }
}

/** Starts a checkout's services in turn, and opens the forwarded ports to it, for as long as the scope lasts. */
export const serve = Effect.fnUntraced(function* (bare: Checkout): TaskGen<Served, Workspace | Scope.Scope> {
  const workspace = yield* Workspace
  const { services = [], forwards = [] } = workspace.origin
  if (services.length + forwards.length === 0) return { checkout: bare }
  // A socket's path may have only about a hundred bytes.
  const fs = yield* FileSystem.FileSystem
  const sockets = yield* fs.realPath(yield* fs.makeTempDirectoryScoped({ directory: "/tmp", prefix: "theseus-ports-" }))
  const checkout = { ...bare, sockets }
  const isShared = sharesLoopback(workspace)
  for (const port of isShared ? [] : forwards) yield* forward(join(sockets, `${port}`), port)

  for (const service of services) {
    const failure =
      isShared && (yield* isTaken(service.port))
        ? {
            why: "cannot have its port, since these commands share your network and something else listens there",
            output: "",
          }
        : yield* start(checkout, service)
    if (!failure) continue
    const message = `The service \`${service.command}\` on port ${service.port} ${failure.why}.`
    return { checkout, failure: { message, output: failure.output.trimEnd() } }
  }
  return { checkout }
})

const start = Effect.fnUntraced(function* (
  checkout: Checkout & { readonly sockets: string },
  { port, command }: Service,
) {
  const [fs, { origin, directory }] = [yield* FileSystem.FileSystem, yield* Workspace]
  const [socket, own] = [join(checkout.sockets, `${port}`), join(checkout.state, `service-${port}`)]
  yield* removeTree(own)
  // One that has put itself in the background is kept, if its port opens at once.
  const kept = `for _ in {1..10}; do [ -S ${quoted([socket])} ] && exec sleep 2000000000; sleep 0.1; done`
  const script = `${offering(checkout.sockets, port)}; (eval ${quoted([command])}) || exit; ${kept}`
  const stop = yield* Latch.make()
  const running = yield* Effect.forkScoped(
    runIn(checkout, script, {
      bytes: 8000,
      timeoutMillis: Number.POSITIVE_INFINITY,
      until: stop.await,
      purpose: "serves",
      writable: [checkout.sockets],
      layers: [own, checkout.state, fetchedAt(directory)],
    }),
  )
  const patience = Math.min(longestStart, origin.timeoutMillis)
  const isSettled = Effect.map(fs.exists(socket), (isOpen) => isOpen || running.pollUnsafe() !== undefined)
  yield* Effect.repeat(isSettled, {
    until: Boolean,
    schedule: Schedule.spaced("25 millis"),
    times: Math.ceil(patience / 25),
  })
  if (running.pollUnsafe() === undefined && (yield* fs.exists(socket))) return undefined
  yield* stop.open
  const { code, output } = yield* Fiber.join(running)
  const late = `did not open it within ${Duration.format(Duration.millis(patience))}`
  return {
    why:
      code === null
        ? late
        : `exited with code ${code}${code === 0 ? " before it opened it. Keep it in the foreground" : ""}`,
    output,
  }
})
