// The daemon under load: `bun run bench daemon`, or `bun apps/bench/daemon.ts MINUTES`. docs/daemon.md has the method and the figures.
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { Capsule } from "theseus-missions"
import { sqlite } from "theseus-missions/store"
import { newMissionId } from "../../packages/core/src/run-mission.js"
import { scratchRoot } from "../../test/scratch.js"
import { call, write } from "../../test/world.js"
import { station } from "../e2e/reliability/station.js"

const minutes = Number(process.argv[2] ?? 10)
const [stored, clients, pause, atOnce] = [5000, 50, 500, 4]

const steps = [...["a.txt", ".", "b"].map((path) => call("read_file", { path })), write("a.txt", "fixed\n")]
const script = async (turn) => {
  // The server would otherwise keep every request.
  s.server.requests.length = 0
  await Bun.sleep(2000)
  return steps[turn] ?? { text: "Done." }
}
using s = station(script, { env: { THESEUS_PORT: "0" } })

// Copies of one real mission.
const { json: sample } = await s.dispatch().ended
const ids = Array.from({ length: stored }, newMissionId)
await Effect.gen(function* () {
  const capsule = yield* Capsule
  const events = yield* capsule.read(sample.id)
  const copy = (id) => Effect.scoped(Effect.flatMap(capsule.claim(id), (owner) => capsule.append(owner, events)))
  yield* Effect.forEach(ids, copy, { concurrency: 64, discard: true })
}).pipe(Effect.provide(sqlite({ path: join(s.env.THESEUS_HOME, "theseus.db") })), Effect.runPromise)

const { pid, port } = (await s.run("daemon", "start")).json
const headers = { ...(await s.run("token", "header")).json, "content-type": "application/json" }
const ask = async (path, body?) => {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, {
    headers,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  })
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`)
  return response.text()
}
const mcp = async (name, input) => {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } })
  const accept = "application/json, text/event-stream"
  const text = await (
    await fetch(`http://127.0.0.1:${port}/mcp`, { method: "POST", headers: { ...headers, accept }, body })
  ).text()
  if (!text.includes("structuredContent")) throw new Error(`${name}: ${text}`)
}

const anyOf = (items) => items[Math.floor(Math.random() * items.length)]
const requests = {
  "/health": () => ask("/health"),
  "API list": () => ask("/api/missions"),
  "API wait": () => ask(`/api/missions/${anyOf(ids)}/wait?timeout_seconds=0`),
  "MCP list": () => mcp("list", {}),
  "MCP wait": () => mcp("wait", { id: anyOf(ids), timeout_seconds: 0 }),
}
const times = Object.fromEntries(Object.keys(requests).map((name) => [name, []]))
const memory = []
let finished = 0

const end = Date.now() + minutes * 60_000
const untilEnd = async (step) => {
  while (Date.now() < end) await step()
}
const client = async () => {
  await Bun.sleep(Math.random() * 2 * pause)
  const [name, request] = anyOf(Object.entries(requests))
  const started = performance.now()
  await request()
  times[name].push(performance.now() - started)
}
const mission = async () => {
  const request = {
    goal: "Fix it",
    repo: s.repo,
    check: ["grep -q fixed a.txt"],
    sandbox: sample.sandbox === "off" ? "off" : "required",
  }
  const { id } = JSON.parse(await ask("/api/missions", request))
  const { status } = JSON.parse(await ask(`/api/missions/${id}/wait?timeout_seconds=280`))
  if (status !== "done") throw new Error(`Mission ${id} is ${status}.`)
  finished++
}
const weigh = async () => {
  await Bun.sleep(minutes * 6000)
  memory.push(Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024))
}

try {
  await Promise.all([...Array(clients).fill(client), ...Array(atOnce).fill(mission), weigh].map(untilEnd))
} finally {
  await s.run("daemon", "stop")
  rmSync(scratchRoot, { recursive: true, force: true })
}

const at = (name, share) => times[name].toSorted((a, b) => a - b)[Math.floor(share * times[name].length)]
console.log("| Request | Count | p50, ms | p99, ms | p99 against `/health` |\n|---|--:|--:|--:|--:|")
for (const name of Object.keys(times)) {
  const figures = [at(name, 0.5), at(name, 0.99), at(name, 0.99) / at("/health", 0.99)].map((n) => n.toFixed(1))
  console.log(`| ${name} | ${times[name].length} | ${figures.join(" | ")}× |`)
}
console.log(`\n${finished} missions ended done. Resident memory through the run, MiB: ${memory.join(", ")}`)
