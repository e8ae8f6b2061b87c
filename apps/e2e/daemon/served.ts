import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Client as Client2, StreamableHTTPClientTransport as Http2 } from "@modelcontextprotocol/client"
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio"
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js"
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import { writeFiles } from "../../../test/scratch.js"
import { bin, sandbox } from "../../../test/world.js"
import { freePort } from "../port.js"
import { station } from "../reliability/station.js"

/** A station whose daemon, once something has started it, is stopped at the end. */
export const served = (script, config = `sandbox: "${sandbox}"\nchallenge: false`) => {
  const port = freePort()
  const s = station(script, { env: { THESEUS_PORT: String(port) } })
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": config })
  const url = `http://127.0.0.1:${port}`
  const token = () => readFileSync(join(s.env.THESEUS_HOME, "token"), "utf8")

  /** One of the official clients. Its `call` gives a tool's structured result. */
  const client = async (major, transport) => {
    const [Client, Http, Stdio] = major === 1 ? [Client1, Http1, Stdio1] : [Client2, Http2, Stdio2]
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } })
    await client.connect(
      transport === "stdio"
        ? new Stdio({ command: bin, args: ["mcp", "serve"], env: s.env })
        : new Http(new URL(`${url}/mcp`), { requestInit: { headers: { authorization: `Bearer ${token()}` } } }),
    )
    // Listed first, so that the client holds each result to its schema.
    await client.listTools()
    const call = async (name, input) => {
      const result = await client.callTool({ name, arguments: input })
      if (result.isError) throw new Error(result.content[0].text)
      return result.structuredContent
    }
    const see = async (more = {}) => {
      let mission = await call("dispatch", { goal: "Fix it", repo: s.repo, check: ["grep -q fixed a.txt"], ...more })
      while (["queued", "running"].includes(mission.status)) mission = await call("wait", { id: mission.id })
      return mission
    }
    return Object.assign(client, { call, see, [Symbol.asyncDispose]: () => client.close() })
  }

  const stop = async () => {
    await s.run("daemon", "stop")
    s.server.stop()
  }
  return { ...s, port, url, token, client, [Symbol.asyncDispose]: stop }
}
