import { Effect } from "effect"
import { Missions } from "#harness"
import { findDaemon, hasDaemon } from "../../../daemon/src/instance.js"
import { authorization, ensureToken, rotateToken } from "../../../daemon/src/token.js"
import { group, print, type Subcommand, subcommand, toggle } from "../root.js"
import { program } from "../terminal.js"

// Loaded on use, so that no other command pays for the HTTP stack.
const lifecycle = Effect.promise(() => import("../../../daemon/src/lifecycle.js"))

const home = Missions.useSync(({ home }) => home)

const run = subcommand("run", "Be the daemon, in this process", {}, function* () {
  yield* Effect.flatMap(
    Effect.promise(() => import("../../../daemon/src/serve.js")),
    ({ runDaemon }) => runDaemon,
  )
})

const stopped = { running: false, pid: null, port: null, version: null, protocol: null }

const describe = ({ version, pid, port }: { version: string; pid: number; port: number }) =>
  `The daemon (Theseus ${version}, pid ${pid}) is running at http://127.0.0.1:${port}.`

const start = subcommand(
  "start",
  "Start it in the background, unless it runs, and return when it is healthy",
  {},
  function* () {
    const already = (yield* hasDaemon(yield* home)) ? " It ran already, so its variables are as they were." : ""
    const instance = yield* (yield* lifecycle).startDaemon(yield* home)
    yield* print({ running: true, ...instance }, () => describe(instance) + already)
  },
)

const stop = subcommand("stop", "Stop it, leaving its missions to be resumed", {}, function* () {
  const instance = yield* (yield* lifecycle).stopDaemon(yield* home)
  const text = instance ? "The daemon has stopped. The next one resumes its missions." : "The daemon was not running."
  yield* print(stopped, () => text)
})

const status = subcommand("status", "Say whether it runs; exit 1 if not", {}, function* () {
  const { healthyDaemon, incompatibility } = yield* lifecycle
  const instance = yield* healthyDaemon(yield* home)
  if (!instance) return yield* print(stopped, () => `No daemon answers. Start one with \`${program} daemon start\`.`, 1)
  yield* print({ running: true, ...instance }, () => `${describe(instance)} ${incompatibility(instance) ?? ""}`.trim())
})

export const daemon: Subcommand = group(
  "daemon",
  "The one process that queues missions, and serves MCP and the HTTP API",
  start,
  stop,
  status,
  run,
)

const rotate = subcommand("rotate", "Replace the token", {}, function* () {
  yield* Effect.andThen(
    Effect.flatMap(home, rotateToken),
    print({ rotated: true }, () => "There is a new token, and the old one no longer works."),
  )
})

const header = subcommand(
  "header",
  "Print the Authorization header as JSON, for a host's header helper",
  { start: toggle("start", "First start the daemon, unless it runs") },
  function* ({ start }) {
    if (start && !(yield* findDaemon(yield* home))) yield* (yield* lifecycle).startDaemon(yield* home)
    const headers = authorization(yield* ensureToken(yield* home))
    yield* print(headers, () => JSON.stringify(headers))
  },
)

export const token: Subcommand = group("token", "The daemon's access token", header, rotate)

const serve = subcommand(
  "serve",
  "Speak MCP on stdin and stdout, as a bridge to the daemon, which it starts if need be",
  {},
  function* () {
    const { McpSdk, officialSdk } = yield* Effect.promise(() => import("#mcp"))
    const locate = Effect.map((yield* lifecycle).connect(yield* home), ({ url, token }) => ({
      url: `${url}/mcp`,
      headers: authorization(token),
    }))
    yield* Effect.provide(
      McpSdk.use((sdk) => sdk.bridge(locate)),
      officialSdk,
    )
  },
)

export const mcp: Subcommand = group("mcp", "MCP for a host that speaks only stdio", serve)
