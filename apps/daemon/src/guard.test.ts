import { afterAll, expect, test } from "bun:test"
import { readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { openDaemon } from "../test/daemon.js"
import { rotateToken } from "./token.js"

const daemon = await openDaemon()
afterAll(daemon.stop)

const statusOf = async (path, headers) => (await daemon.request(path, undefined, headers)).status
const guarded = ["/mcp", "/api/missions", "/api/openapi.json", "/api/missions/x/events", "/unknown", "//api/missions"]

test.each(["", "Bearer", "Bearer wrong", "Basic dXNlcg=="])(
  "with %j the API and MCP are closed, and health and capabilities answer",
  async (authorization) => {
    for (const path of guarded) expect([path, await statusOf(path, { authorization })]).toEqual([path, 401])
    for (const path of ["/health", "/capabilities"]) {
      const response = await daemon.request(path, undefined, { authorization })
      expect([response.status, await response.text()]).toEqual([200, expect.not.stringContaining("/")])
    }
  },
)

test.each([
  { host: "example.test" },
  { host: "localhost.example.test" },
  { host: "127.0.0.1.example.test:7433" },
  { origin: "http://example.test" },
  { origin: "null" },
  { origin: "http://localhost:1" },
])("%j is refused on every route, token or not", async (headers) => {
  for (const path of [...guarded, "/health", "/capabilities"])
    expect([path, await statusOf(path, headers)]).toEqual([path, 403])
})

test("its own origin is let in by either name, and so is a forwarded port", async () => {
  expect(await statusOf("/api/missions", { origin: daemon.url.replace("127.0.0.1", "localhost") })).toBe(200)
  expect(await statusOf("/api/missions", { host: "localhost:9000", origin: "http://localhost:9000" })).toBe(200)
})

test("a body over the cap is refused, and the daemon goes on", async () => {
  for (const path of ["/mcp", "/api/missions"])
    expect((await daemon.request(path, "x".repeat(4 * 2 ** 20 + 1))).status).toBe(413)
  expect(await statusOf("/health")).toBe(200)
})

test("the token is private and unlogged, a rotation holds at once, and an emptied file lets nobody in", async () => {
  const [old, path] = [daemon.token(), join(daemon.home, "token")]
  await Effect.runPromise(rotateToken(daemon.home))
  expect(statSync(path).mode & 0o777).toBe(0o600)
  expect(await statusOf("/api/missions", { authorization: `Bearer ${old}` })).toBe(401)
  expect(await statusOf("/api/missions")).toBe(200)
  expect(readFileSync(join(daemon.home, "daemon.log"), "utf8")).not.toContain(old)
  writeFileSync(path, "")
  expect(await statusOf("/api/missions")).toBe(401)
})
