import { connect, createServer, type Socket } from "node:net"
import { Effect, type Scope } from "effect"
import { quoted } from "#toolchains"
import { fault, type TaskGen, type WorkspaceError } from "./system.js"

// A sandbox has a loopback of its own, and a socket file is the one way through. Each port has a file of that name.

/** Runs on Theseus's own Bun, inside a sandbox. It offers one port as a file, once that is open, or each file as a port. */
const script = `const net = require("net"), [folder, offered] = process.argv.slice(1)
const join = (a, b) => { for (const [from, to] of [[a, b], [b, a]]) from.on("error", () => to.destroy()).pipe(to) }
const serve = (to, ...at) => new Promise((done) =>
  net.createServer({ allowHalfOpen: true }, (socket) => join(socket, net.connect({ ...to, allowHalfOpen: true }))).on("error", done).listen(...at, done))
const opens = (to) => new Promise((done) => { const probe = net.connect(to, () => done(!!probe.destroy())).on("error", () => done(false)) })
const hosts = ["127.0.0.1", "::1"]
for (let turn = 0; offered; turn++, await Bun.sleep(25)) {
  const to = { host: hosts[turn % 2], port: +offered }
  if (await opens(to)) { await serve(to, folder + "/" + offered); break }
}
for (const port of offered ? [] : require("fs").readdirSync(folder))
  for (const host of hosts) await serve({ path: folder + "/" + port }, +port, host)
console.log()`

const relay = (...args: ReadonlyArray<string>) =>
  `cd / && exec env -i ${quoted([process.execPath, "--no-env-file", "--no-install", "--config=/dev/null", "-e", script, ...args])} </dev/null 2>/dev/null`

/** Goes between a sandbox and its command, which then finds each socket of the folder at its port. */
export const withRelays = (sockets: string): ReadonlyArray<string> => [
  "bash",
  "-c",
  `(read -r _ < <(${relay(sockets)})); exec "$@"`,
  "relays",
]

/** A shell command that makes the port's socket as soon as the port is open. */
export const offering = (sockets: string, port: number): string => `( (${relay(sockets, `${port}`)}) >/dev/null & )`

const loopback = (port: number) => ({ host: "localhost", port, autoSelectFamily: true, allowHalfOpen: true })

/** Leads a socket to a port of this machine, for as long as the scope lasts. */
export const forward = Effect.fnUntraced(function* (socket: string, port: number): TaskGen<void, Scope.Scope> {
  const open = new Set<Socket>()
  const server = createServer({ allowHalfOpen: true }, (inner) => {
    const outer = connect(loopback(port))
    for (const [from, to] of [
      [inner, outer],
      [outer, inner],
    ] as const) {
      open.add(from)
      from
        .on("error", () => to.destroy())
        .on("close", () => open.delete(from))
        .pipe(to)
    }
  })
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      server.close()
      for (const one of open) one.destroy()
    }),
  )
  yield* Effect.callback<void, WorkspaceError>((resume) => {
    server.once("error", ({ message }) => resume(fault("system", `Cannot forward port ${port}: ${message}`)))
    server.listen(socket, () => resume(Effect.void))
  })
})

/** Whether something on this machine has the port. It is found by taking the port, so nothing is sent there. */
export const isTaken = (port: number): Effect.Effect<boolean> =>
  Effect.callback((resume) => {
    const server = createServer().once("error", () => resume(Effect.succeed(true)))
    server.listen(port, "127.0.0.1", () => server.close(() => resume(Effect.succeed(false))))
  })
