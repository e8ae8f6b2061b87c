import { readFileSync } from "node:fs"
import { join } from "node:path"
import { ConfigProvider, Effect, Fiber, Logger } from "effect"
import { missionsLayer } from "theseus-missions/harness"
import { scriptedModel } from "theseus-missions/testing"
import { writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { makeRepo, scratchEnv, write } from "../../../test/world.js"
import { findDaemon } from "../src/instance.js"
import { runDaemon } from "../src/serve.js"

export const fix = write("a.txt", "fixed\n")

export const task = (more = {}) => ({
  goal: "Fix it",
  repo: makeRepo({ "a.txt": "broken\n" }),
  check: ["grep -q fixed a.txt"],
  ...more,
})

/** The daemon in this process, on a port and a home of its own, with a scripted model unless that is `null`. Use it with `await using`. */
export const openDaemon = async (script = [fix], { config = "", env = scratchEnv() } = {}) => {
  const home = writeFiles(env.THESEUS_HOME, { "config.yaml": `sandbox: "off"\n${config}` })
  const model = script && scriptedModel(Array.isArray(script) ? (turn) => script[turn] ?? { text: "Done." } : script)
  const fiber = runDaemon.pipe(
    Effect.provide([
      missionsLayer({ env, model: model ?? undefined }),
      ConfigProvider.layer(ConfigProvider.fromEnvRecord({ THESEUS_PORT: "0" })),
      Logger.layer([]),
    ]),
    Effect.runFork,
  )
  await Promise.race([until(() => Effect.runSync(findDaemon(home))), Effect.runPromise(Fiber.join(fiber))])
  const url = `http://127.0.0.1:${Effect.runSync(findDaemon(home)).port}`
  const token = () => readFileSync(join(home, "token"), "utf8")

  const request = (path, body?, headers = {}) =>
    fetch(url + path, {
      ...(body !== undefined && { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) }),
      headers: { authorization: `Bearer ${token()}`, "content-type": "application/json", ...headers },
    })
  /** The reply's JSON, with its HTTP status as `http`. */
  const api = async (path, body?, headers?) => {
    const response = await request(`/api/missions${path}`, body, headers)
    return { http: response.status, ...JSON.parse((await response.text()) || "{}") }
  }
  const rpc = async (method, params) => {
    const accept = "application/json, text/event-stream"
    const response = await request("/mcp", { jsonrpc: "2.0", id: 1, method, params }, { accept })
    return JSON.parse(/^data: (.*)$/m.exec(await response.text())[1]).result
  }
  /** A tool's structured result, or `{ refused }` with the text of its error. */
  const tool = async (name, input = {}) => {
    const result = await rpc("tools/call", { name, arguments: input })
    if (JSON.stringify(result).length >= 40_000) throw new Error(`${name} returned more than a host would show.`)
    return result.isError ? { refused: result.content[0].text } : result.structuredContent
  }
  const stop = () => Effect.runPromise(Fiber.interrupt(fiber))
  return { env, home, url, token, request, api, rpc, tool, stop, [Symbol.asyncDispose]: stop }
}
