import { join } from "node:path"
import { Effect, FileSystem, Schema } from "effect"
import { quoted } from "#toolchains"
import { exec } from "#workspace"
import { refuse } from "../../errors.js"
import { type Host, reading, toolPatience, typed } from "./host.js"

const Line = Schema.Union([
  typed("thread.started", { thread_id: Schema.String }),
  typed("item.completed", { item: typed("agent_message", { text: Schema.String }) }),
  typed("turn.completed", {
    usage: Schema.Struct({
      input_tokens: Schema.Finite,
      cached_input_tokens: Schema.Finite,
      output_tokens: Schema.Finite,
    }),
  }),
  typed("turn.failed", { error: Schema.Struct({ message: Schema.String }) }),
])

const Servers = Schema.fromJsonString(
  Schema.Array(Schema.Struct({ name: Schema.String, transport: Schema.Struct({ type: Schema.String }) })),
)

/** Each gives it a tool of its own, hides ours, or lets it wait for ever. */
const unwanted =
  /^(shell_tool|unified_exec|apps|plugins|hooks|multi_agent(_v2)?|memories|view_image|image_generation|browser_use|computer_use|goals|tool_suggest|sleep_tool|tool_search_always_defer_mcp_tools|unbounded_connection_retries)(?= )/gm

/** JSON's strings are TOML's too. */
const toml = (text: string) => JSON.stringify(text.toWellFormed()).replaceAll("\x7f", "\\u007f")

/** `apply_patch` cannot be turned off, so its own sandbox is read-only. */
const ownTools =
  "Use only the tools of the MCP server `theseus`. They reach the repository, and may write to it. Your own working folder is empty and read-only, so apply_patch does nothing."

/** Linux takes 128 KiB for one argument. */
const longestArgument = 120_000

export const codex: Host = {
  name: "codex",
  title: "Codex",
  program: "codex",
  login: "codex login",

  // The user's configuration has to be read, since it names the provider. So all else in it is turned off by name.
  launch: Effect.fnUntraced(function* ({ path, scratch, system, model, session, server, tools }) {
    const ask = (...args: Array<string>) => Effect.map(exec(path, args, { cwd: scratch }), ({ stdout }) => stdout)
    // It refuses a feature that its release does not know.
    const features = (yield* ask("features", "list")).match(unwanted) ?? []
    const off = features.flatMap((feature) => ["-c", `features.${feature}=false`])
    const servers = yield* Schema.decodeEffect(Servers)(yield* ask(...off, "mcp", "list", "--json")).pipe(
      Effect.mapError(({ message }) => refuse("model", `\`codex mcp list --json\` cannot be read: ${message}`)),
    )
    // Tables are merged, so a `url` cannot be laid over a `command`.
    const taken = servers.some(({ name, transport }) => name === "theseus" && transport.type === "stdio")
    const ours = taken ? "theseus_mission" : "theseus"

    const headers = join(scratch, "headers.json")
    yield* (yield* FileSystem.FileSystem).writeFileString(headers, JSON.stringify(server.headers))
    const entries = [
      ...servers.filter(({ name }) => name !== ours).map(({ name }) => `${toml(name)}={enabled=false}`),
      `${ours}={${[
        `url=${toml(server.url)}`,
        `http_headers_helper=${toml(quoted(["cat", headers]))}`,
        `enabled=true,required=true,default_tools_approval_mode="approve",tool_timeout_sec=${toolPatience}`,
        `enabled_tools=${JSON.stringify(tools)},disabled_tools=[]`,
        // Its newer models would otherwise have to look for the tools, and call them from a script.
        'omit_tools_from=["deferred","code_mode"]',
      ]}}`,
    ]
    // Its one way to read them from a file replaces its own instructions, which a subscription may refuse.
    const instructions = toml(`${system}\n\n${ownTools}`)
    const fits = Buffer.byteLength(instructions) <= longestArgument
    const settings = [
      'sandbox_mode="read-only"',
      'approval_policy="never"',
      'web_search="disabled"',
      // Its newer models have these whatever the features say.
      "agents.enabled=false",
      "skills.include_instructions=false",
      "tools.experimental_request_user_input.enabled=false",
      "notify=[]",
      `developer_instructions=${fits ? instructions : toml(ownTools)}`,
      `mcp_servers={${entries}}`,
    ]
    return {
      args: [
        ...["exec", "--json", "--skip-git-repo-check", ...off, ...settings.flatMap((setting) => ["-c", setting])],
        ...(model ? [`--model=${model}`] : []),
        ...(session ? ["resume", session] : []),
        "-",
      ],
      preface: fits || session ? "" : `${system}\n\n`,
    }
  }),

  read: reading(Line, (line) => {
    switch (line.type) {
      case "thread.started":
        return { session: line.thread_id }
      case "item.completed":
        return { text: `${line.item.text}\n` }
      case "turn.completed": {
        const { input_tokens: inputTokens, cached_input_tokens: cachedTokens, output_tokens: outputTokens } = line.usage
        return { answer: "", total: { inputTokens, cachedTokens, outputTokens } }
      }
      case "turn.failed":
        return { failed: line.error.message }
    }
  }),
}
