import { timingSafeEqual } from "node:crypto"
import { join } from "node:path"
import { Deferred, Effect, FileSystem, Queue, Record, type Schema, type Scope, Stream } from "effect"
import { ChildProcess } from "effect/process"
import type { Tool, ToolCall } from "#core"
import { listingOf, McpSdk, officialSdk, type ToolResult } from "#mcp"
import { kill, Machine, Workspace } from "#workspace"
import type { TaskGen } from "../../errors.js"
import type { Host, LaunchOptions, Report } from "./host.js"

export interface Asked {
  readonly call: ToolCall
  readonly result: Deferred.Deferred<ToolResult>
}

/** What a host says and the calls that it makes, in the order that they arrive. The last is always a failure. */
export type Signals = Queue.Dequeue<Report & { readonly asked?: Asked }>

// Nothing is ever sent to stdin: it closes when Theseus dies, and the first job then ends the whole group.
const tether = '{ read -r _; kill -KILL 0; } <&0 >/dev/null 2>&1 & exec "$@" <"$0"'

/** Runs a host on one message until the scope closes. Its only way to act is a server that it alone has the token of. */
export const startHost = Effect.fnUntraced(function* (
  host: Host,
  options: Omit<LaunchOptions, "scratch" | "server" | "tools">,
  tools: ReadonlyArray<Tool>,
  message: string,
): TaskGen<Signals, Workspace | Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  const signals = yield* Queue.unbounded<Report & { asked?: Asked }>()
  const server = yield* serve(tools, (asked) => Queue.offer(signals, { asked }))

  // Not the clone, where the agent could leave settings and hooks for the host to obey outside the sandbox.
  const cwd = join((yield* Workspace).directory, "host")
  yield* fs.makeDirectory(cwd, { recursive: true, mode: 0o700 })
  const scratch = yield* fs.makeTempDirectoryScoped({ directory: cwd, prefix: "." })
  const input = join(scratch, "message.md")
  const launch = yield* host.launch({ ...options, scratch, server, tools: tools.map(({ name }) => name) })
  yield* fs.writeFileString(input, (launch.preface ?? "") + message)

  const { env } = yield* Machine
  const direct = [env.NO_PROXY ?? env.no_proxy, "127.0.0.1"].filter(Boolean).join(",")
  const child = yield* ChildProcess.make("bash", ["-c", tether, input, options.path, ...launch.args], {
    cwd,
    env: { ...Record.filter(env, isForHost), NO_PROXY: direct, no_proxy: direct, ...launch.env },
    stdin: "pipe",
    killSignal: "SIGKILL",
  })
  yield* Effect.addFinalizer(() => Effect.ignore(Effect.all([kill(-child.pid), child.exitStatus, child.unref])))

  const lines = Stream.splitLines(Stream.decodeText(child.stdout))
  const hear = Stream.runForEach(lines, (line) => Queue.offer(signals, host.read(line)))
  yield* Effect.all([Stream.mkString(Stream.decodeText(child.stderr)), hear], { concurrency: 2 }).pipe(
    Effect.match({ onSuccess: ([stderr]) => stderr.trim().slice(-1000), onFailure: ({ message }) => message }),
    Effect.flatMap((why) => Queue.offer(signals, { failed: why || "it ended without an answer" })),
    Effect.forkScoped,
  )
  return signals
})

/** Not Theseus's own secrets, nor the marks of a host that Theseus was itself started from. */
const isForHost = (_: string, name: string): boolean =>
  !/^(THESEUS_(?!STARTED_FOR)|CLAUDECODE$|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID)$|CODEX_(THREAD_ID|SANDBOX)|BASH_ENV$)/.test(
    name,
  )

const serve = Effect.fnUntraced(function* (tools: ReadonlyArray<Tool>, ask: (asked: Asked) => Effect.Effect<unknown>) {
  const handle = yield* (yield* McpSdk).http({
    name: "theseus",
    version: "1",
    tools: tools.map(({ outputSchema: _, ...tool }) => listingOf(tool)),
    callTool: Effect.fnUntraced(function* (name, input) {
      const result = yield* Deferred.make<ToolResult>()
      yield* ask({ call: { id: `call_${crypto.randomUUID().slice(0, 8)}`, name, input: input as Schema.Json }, result })
      return yield* Deferred.await(result)
    }),
  })
  const authorization = `Bearer ${crypto.randomUUID()}`
  const digest = (text: string | null) => Bun.SHA256.hash(text ?? "") as Uint8Array
  const fetch = (request: Request) =>
    timingSafeEqual(digest(request.headers.get("authorization")), digest(authorization))
      ? handle(request)
      : new Response(null, { status: 401 })
  const server = yield* Effect.acquireRelease(
    Effect.sync(() => Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch })),
    (server) => Effect.sync(() => void server.stop(true)),
  )
  return { url: `${server.url.origin}/mcp`, headers: { Authorization: authorization } }
}, Effect.provide(officialSdk))
