import { join } from "node:path"
import { anthropicDialect } from "../../../packages/models/test/anthropic-dialect.js"
import { openaiDialect } from "../../../packages/models/test/openai-dialect.js"
import { writeFiles } from "../../../test/scratch.js"

/** Only ever the hosts that this project installed. */
export const installed = (name) => join(import.meta.dir, "../node_modules/.bin", name)

/** The host's own model. `decide` is given the request's text, and returns a call to a Theseus tool, `several`, an answer or a `response`. */
const hostModel = (dialect, asCall, decide) => {
  const requests = []
  const fetch = async (request) => {
    if (new URL(request.url).pathname !== dialect.path) return Response.json({}, { status: 404 })
    const body = await request.json()
    // A request with no tools is a side call, such as for a title. Codex's newer models get theirs as input.
    const tools = body.tools ?? body.input?.flatMap((item) => item.tools ?? [])
    const { text, response, several, ...one } = tools?.length
      ? await decide(JSON.stringify(body.messages ?? body.input), requests.push(body) - 1)
      : { text: "." }
    if (response) return response
    const calls = (several ?? (one.tool ? [one] : [])).map(({ tool, input }, index) => ({
      id: `call_${requests.length}_${index}`,
      name: tool,
      arguments: JSON.stringify(input),
    }))
    const named = (frame) => [...new Set(calls.map(({ name }) => name))].reduce(asCall, frame)
    const { content, ending } = dialect.events(
      { text, calls, usage: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 } },
      body,
    )
    const frames = [...content, ...ending].map(
      (event) => `event: ${event.type}\ndata: ${named(JSON.stringify(event))}\n\n`,
    )
    return new Response(frames.join(""), { headers: { "content-type": "text/event-stream" } })
  }
  return Object.assign(Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch }), { requests })
}

const runner =
  (program, env, cwd) =>
  async (...args) => {
    const child = Bun.spawn([installed(program), ...args], { env, cwd, stdin: "ignore", stderr: "pipe" })
    const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()])
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited ${code}\n${stdout}${stderr}`)
    return stdout
  }

/** Each takes a newcomer and a script for the host's model, and gives the host in that newcomer's home. */
export const hosts = {
  "claude-code": (s, decide) => {
    const model = hostModel(
      anthropicDialect,
      (frame, tool) => frame.replaceAll(`"name":"${tool}"`, `"name":"mcp__theseus__${tool}"`),
      decide,
    )
    const quiet = [
      "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
      "DISABLE_TELEMETRY",
      "DISABLE_ERROR_REPORTING",
      "DISABLE_AUTOUPDATER",
    ]
    const env = {
      ...Object.fromEntries(quiet.map((name) => [name, "1"])),
      HOME: s.env.HOME,
      PATH: s.env.PATH,
      ANTHROPIC_API_KEY: "made-up-host-key",
      ANTHROPIC_BASE_URL: model.url.origin,
    }
    writeFiles(s.env.HOME, { ".claude.json": '{\n  "mine": "kept"\n}' })
    const run = runner("claude", env, s.repo)
    return {
      model,
      run,
      env,
      program: "claude",
      config: ".claude.json",
      ask: (prompt) => run("-p", prompt, "--allowedTools", "mcp__theseus"),
      install: async (marketplace) => {
        await run("plugin", "marketplace", "add", marketplace)
        await run("plugin", "install", "theseus@theseus")
      },
      skill: (name) => `/theseus:${name}`,
      [Symbol.dispose]: () => model.stop(true),
    }
  },

  codex: (s, decide) => {
    const model = hostModel(
      openaiDialect,
      (frame, tool) => frame.replaceAll(`"name":"${tool}"`, `"namespace":"mcp__theseus","name":"${tool}"`),
      decide,
    )
    const config = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "${model.url.origin}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false
`
    writeFiles(s.env.HOME, { ".codex/config.toml": config })
    const env = { HOME: s.env.HOME, PATH: s.env.PATH, SCRIPTED_KEY: "made-up-host-key" }
    const run = runner("codex", env, s.repo)
    return {
      model,
      run,
      env,
      program: "codex",
      config: ".codex/config.toml",
      ask: (prompt) => run("exec", prompt),
      install: async (marketplace) => {
        await run("plugin", "marketplace", "add", marketplace)
        await run("plugin", "add", "theseus@theseus")
      },
      skill: (name) => `$theseus:${name}`,
      [Symbol.dispose]: () => model.stop(true),
    }
  },
}
