import { expect, test } from "bun:test"
import { join } from "node:path"
import { Effect, Fiber } from "effect"
import { TestClock } from "effect/testing"
import { callTool } from "theseus-missions"
import { scratchEnv } from "../../../test/world.js"
import { moody } from "../test/moody-server.js"
import { mcpHandler, mcpTools, officialSdk } from "./index.js"

const run = (body) =>
  Effect.runPromise(Effect.gen(body).pipe(Effect.scoped, Effect.provide([officialSdk, TestClock.layer()])))
const caller = (tools) => (name) =>
  callTool(
    tools.find((tool) => tool.name.startsWith(`m__${name}`)),
    {},
  )
const stdio = {
  name: "m",
  command: process.execPath,
  args: [join(import.meta.dir, "../test/moody-server.ts")],
  env: scratchEnv(),
}

test("over HTTP, its tools are writes whatever it says of them, unless the user says otherwise", () =>
  run(function* () {
    const handle = yield* mcpHandler(moody)
    const fetch = (request) =>
      request.headers.get("x-key") === "k" ? handle(request) : new Response("", { status: 403 })
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch })
    const tools = yield* mcpTools({ name: "m", url: server.url.href, headers: { "x-key": "k" }, readonly: ["hang"] })
    expect(tools.map(({ name, meta }) => [name, meta.mutation])).toEqual([
      ["m__pid", "write"],
      [expect.stringMatching(/^m__odd_name_\w+$/), "write"],
      ["m__hang", "readonly"],
      ["m__die", "write"],
    ])
    expect(yield* caller(tools)("odd")).toEqual({ text: "odd", isError: false })
    expect((yield* Effect.flip(mcpTools({ name: "m", url: server.url.href }))).message).toContain("MCP server m failed")
  }))

test("on stdio, a server that dies or hangs is a tool error, and the next call starts it afresh", () =>
  run(function* () {
    const call = caller(yield* mcpTools(stdio))
    const pids = [yield* call("pid"), yield* call("pid")]
    expect(yield* call("die")).toEqual({ isError: true, text: expect.stringContaining("may have taken effect") })
    pids.push(yield* call("pid"))
    const hung = yield* Effect.forkChild(call("hang"), { startImmediately: true })
    yield* TestClock.adjust("2 minutes")
    expect(yield* Fiber.join(hung)).toEqual({ isError: true, text: expect.stringContaining("no answer in 2m") })
    pids.push(yield* call("pid"))
    expect(new Set(pids.map(({ text }) => Number(text))).size).toBe(3)
    expect(() => process.kill(Number(pids[2].text), 0)).toThrow("ESRCH")
  }))

test("a server that cannot start is named, with what it said", () =>
  run(function* () {
    const broken = mcpTools({ name: "m", command: "sh", args: ["-c", "echo no licence >&2; sleep 0.2"] })
    expect((yield* Effect.flip(broken)).message).toMatch(/^The MCP server m failed: .*no licence/)
  }))

test("a url that is not valid, or that leads to a web page, is told in a line", () =>
  run(function* () {
    const fetch = () => new Response("<p>".repeat(5000), { status: 404 })
    using site = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch })
    const problem = (url) => Effect.map(Effect.flip(mcpTools({ name: "m", url })), ({ message }) => message)
    expect(yield* problem("hush-hush")).toBe("The MCP server m failed: its url is not valid.")
    expect(yield* problem(site.url.href)).toMatch(/^The MCP server m failed: HTTP 404: .{1,301}$/)
  }))

test("a list is read to its last page, whatever is wrong with single tools", () =>
  run(function* () {
    const pages = {
      undefined: {
        tools: [{ name: "either", inputSchema: { anyOf: [{ type: "object" }] } }, { title: "Nameless" }],
        nextCursor: "2",
      },
      2: { tools: [{ name: "bare", description: null, outputSchema: { $ref: "#/nowhere" } }], nextCursor: "2" },
    }
    const fetch = async (request) => {
      const { id, method, params } = request.method === "POST" ? await request.json() : {}
      const result = {
        initialize: {
          protocolVersion: "2025-06-18",
          capabilities: { tools: {} },
          serverInfo: { name: "m", version: "1" },
        },
        "tools/list": pages[params?.cursor],
        "tools/call": { content: [{ type: "text", text: "called" }] },
      }[method]
      if (id === undefined) return new Response(null, { status: method ? 202 : 405 })
      return Response.json({
        jsonrpc: "2.0",
        id,
        ...(result ? { result } : { error: { code: -32601, message: "Unknown" } }),
      })
    }
    using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch })
    const tools = yield* mcpTools({ name: "m", url: server.url.href })
    expect(tools.map(({ name }) => name)).toEqual(["m__either", "m__bare"])
    expect((yield* caller(tools)("bare")).text).toBe("called")
  }))
