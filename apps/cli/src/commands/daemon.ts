import { Effect } from "effect"
import { Command } from "effect/cli"
import { Missions } from "theseus-missions/harness"
import { findDaemon, hasDaemon } from "../../../daemon/src/instance.js"
import { authorization, ensureToken, rotateToken } from "../../../daemon/src/token.js"
import { print, type Subcommand, toggle } from "../root.js"
import { program } from "../terminal.js"

// Loaded on use, so that no other command pays for the HTTP stack.
const lifecycle = Effect.promise(() => import("../../../daemon/src/lifecycle.js"))

const home = Missions.useSync(({ home }) => home)

const run = Command.make("run", {}, () =>
  Effect.flatMap(
    Effect.promise(() => import("../../../daemon/src/serve.js")),
    ({ runDaemon }) => runDaemon,
  ),
).pipe(Command.withDescription("Be the daemon, in this process"))

const stopped = { running: false, pid: null, port: null, version: null, protocol: null }

const describe = ({ version, pid, port }: { version: string; pid: number; port: number }) =>
  `The daemon (Theseus ${version}, pid ${pid}) is running at http://127.0.0.1:${port}.`

const start = Command.make(
  "start",
  {},
  Effect.fnUntraced(function* () {
    const already = (yield* hasDaemon(yield* home)) ? " It ran already, so its variables are as they were." : ""
    const instance = yield* (yield* lifecycle).startDaemon(yield* home)
    yield* print({ running: true, ...instance }, () => describe(instance) + already)
  }),
).pipe(Command.withDescription("Start it in the background, unless it runs, and return when it is healthy"))

const stop = Command.make(
  "stop",
  {},
  Effect.fnUntraced(function* () {
    const instance = yield* (yield* lifecycle).stopDaemon(yield* home)
    const text = instance ? "The daemon has stopped. The next one resumes its missions." : "The daemon was not running."
    yield* print(stopped, () => text)
  }),
).pipe(Command.withDescription("Stop it, leaving its missions to be resumed"))

const status = Command.make(
  "status",
  {},
  Effect.fnUntraced(function* () {
    const { healthyDaemon, incompatibility } = yield* lifecycle
    const instance = yield* healthyDaemon(yield* home)
    if (!instance)
      return yield* print(stopped, () => `No daemon answers. Start one with \`${program} daemon start\`.`, 1)
    yield* print({ running: true, ...instance }, () =>
      `${describe(instance)} ${incompatibility(instance) ?? ""}`.trim(),
    )
  }),
).pipe(Command.withDescription("Say whether it runs; exit 1 if not"))

export const daemon: Subcommand<"daemon"> = Command.make("daemon").pipe(
  Command.withSubcommands([start, stop, status, run]),
  Command.withDescription("The one process that queues missions, and serves MCP and the HTTP API"),
)

const rotate = Command.make("rotate", {}, () =>
  Effect.andThen(
    Effect.flatMap(home, rotateToken),
    print({ rotated: true }, () => "There is a new token, and the old one no longer works."),
  ),
).pipe(Command.withDescription("Replace the token"))

const header = Command.make(
  "header",
  { start: toggle("start", "First start the daemon, unless it runs") },
  Effect.fnUntraced(function* ({ start }) {
    if (start && !(yield* findDaemon(yield* home))) yield* (yield* lifecycle).startDaemon(yield* home)
    const headers = authorization(yield* ensureToken(yield* home))
    yield* print(headers, () => JSON.stringify(headers))
  }),
).pipe(Command.withDescription("Print the Authorization header as JSON, for a host's header helper"))

export const token: Subcommand<"token"> = Command.make("token").pipe(
  Command.withSubcommands([header, rotate]),
  Command.withDescription("The daemon's access token"),
)

const serve = Command.make(
  "serve",
  {},
  Effect.fnUntraced(function* () {
    const { McpSdk, officialSdk } = yield* Effect.promise(() => import("theseus-missions/mcp"))
    const locate = Effect.map((yield* lifecycle).connect(yield* home), ({ url, token }) => ({
      url: `${url}/mcp`,
      headers: authorization(token),
    }))
    yield* Effect.provide(
      McpSdk.use((sdk) => sdk.bridge(locate)),
      officialSdk,
    )
  }),
).pipe(Command.withDescription("Speak MCP on stdin and stdout, as a bridge to the daemon, which it starts if need be"))

export const mcp: Subcommand<"mcp"> = Command.make("mcp").pipe(
  Command.withSubcommands([serve]),
  Command.withDescription("MCP for a host that speaks only stdio"),
)
