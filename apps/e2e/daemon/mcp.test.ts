import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import { bin, git, write } from "../../../test/world.js"
import { served } from "./served.js"

const s = served([write("a.txt", "fixed\n")])
afterAll(s[Symbol.asyncDispose], 60_000)

// Over stdio first, since the bridge must start the daemon.
test.each([
  [1, "stdio"],
  [2, "stdio"],
  [1, "http"],
  [2, "http"],
])("the official %d.x client runs a mission to done over %s", async (major, transport) => {
  await using client = await s.client(major, transport)
  if (major === 2) expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28")
  const { id, ...mission } = await client.see()
  expect(mission).toMatchObject({ status: "done", evidence: "checked" })
  expect((await client.call("diff", { id })).diff).toContain("+fixed")
  const { contents } = await client.readResource({ uri: `theseus://missions/${id}/report` })
  expect(contents[0].text).toContain("Fix it")
})

test("ten clients dispatch to one repository at once, and two with one key share a mission", async () => {
  const clients = await Promise.all(Array.from({ length: 11 }, (_, n) => s.client(1 + (n % 2), "http")))
  const missions = await Promise.all(clients.map((client, n) => client.see({ idempotency_key: `key ${n % 10}` })))
  await Promise.all(clients.map((client) => client.close()))
  expect(missions.map(({ status }) => status)).toEqual(Array(11).fill("done"))
  expect(missions[10].id).toBe(missions[0].id)
  expect(new Set(missions.map(({ branch }) => branch)).size).toBe(10)
  for (const { branch, commit } of missions) expect(git(s.repo, "rev-parse", branch)).toBe(commit)
})

test("a bridge outlives a rotation and a stop, since it holds no state", async () => {
  await using client = await s.client(1, "stdio")
  await s.run("token", "rotate")
  await s.run("daemon", "stop")
  expect((await client.call("list", { limit: 1 })).missions).toHaveLength(1)
})

test("a bridge writes only protocol, answers what it cannot parse, and ends with its input", async () => {
  const input = `{"jsonrpc":\n${JSON.stringify({ jsonrpc: "2.0", id: 7, method: "ping" })}\r\n`
  const bridge = Bun.spawn([bin, "mcp", "serve"], { env: s.env, stdin: Buffer.from(input) })
  expect(
    (await bridge.stdout.text())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: null, error: { code: -32700 } },
    { id: 7, result: {} },
  ])
  expect(await bridge.exited).toBe(0)
})

test.each([
  "server-initialize",
  "ping",
  "tools-list",
  "resources-list",
  "prompts-list",
  "logging-set-level",
  "dns-rebinding-protection",
])("conformance: %s", async (scenario) => {
  // The suite cannot send a token. This adds one, and keeps Host and Origin as they came.
  const addToken = (request) => {
    const headers = new Headers(request.headers)
    headers.set("authorization", `Bearer ${s.token()}`)
    return fetch(`${s.url}/mcp`, { method: request.method, headers, body: request.body })
  }
  using proxy = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: addToken })
  const suite = join(import.meta.dir, "../node_modules/.bin/conformance")
  const args = ["server", "--url", `http://127.0.0.1:${proxy.port}/mcp`, "--scenario", scenario]
  const run = Bun.spawn([process.execPath, suite, ...args], { env: s.env, cwd: s.env.HOME })
  expect(await run.stdout.text()).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/)
  expect(await run.exited).toBe(0)
})
