import { join } from "node:path"
import { Effect, FileSystem, Schema } from "effect"
import { type Host, type Report, reading, toolPatience, typed } from "./host.js"

const count = Schema.optionalKey(Schema.NullOr(Schema.Finite))

const StreamEvent = Schema.Union([
  typed("message_start", {
    message: Schema.Struct({
      usage: Schema.Struct({ input_tokens: count, cache_read_input_tokens: count, cache_creation_input_tokens: count }),
    }),
  }),
  typed("content_block_delta", { delta: typed("text_delta", { text: Schema.String }) }),
  typed("message_delta", { usage: Schema.Struct({ output_tokens: Schema.Finite }) }),
])

const Line = Schema.Union([
  typed("system", { subtype: Schema.Literal("init"), session_id: Schema.String }),
  typed("system", {
    subtype: Schema.Literal("api_retry"),
    attempt: Schema.Int,
    retry_delay_ms: Schema.Finite,
    error: Schema.String,
  }),
  typed("stream_event", { event: StreamEvent }),
  typed("rate_limit_event", {
    rate_limit_info: Schema.Struct({ status: Schema.Literal("rejected"), resetsAt: Schema.Finite }),
  }),
  typed("result", {
    is_error: Schema.Boolean,
    result: Schema.optionalKey(Schema.String),
    errors: Schema.optionalKey(Schema.Array(Schema.String)),
    api_error_status: count,
  }),
])

const streamed = (event: typeof StreamEvent.Type): Report => {
  if (event.type === "content_block_delta") return { text: event.delta.text }
  if (event.type === "message_delta")
    return { writing: false, spent: { inputTokens: 0, cachedTokens: 0, outputTokens: event.usage.output_tokens } }
  const { input_tokens: fresh, cache_read_input_tokens: read, cache_creation_input_tokens: kept } = event.message.usage
  const inputTokens = (fresh ?? 0) + (read ?? 0) + (kept ?? 0)
  return { writing: true, spent: { inputTokens, cachedTokens: read ?? 0, outputTokens: 0 } }
}

export const claudeCode: Host = {
  name: "claude-code",
  title: "Claude Code",
  program: "claude",
  login: "claude auth login",

  launch: Effect.fnUntraced(function* ({ scratch, system, model, session, server }) {
    const fs = yield* FileSystem.FileSystem
    const [servers, prompt] = [join(scratch, "mcp.json"), join(scratch, "system.md")]
    const timeout = toolPatience * 1000
    const theseus = { type: "http", ...server, alwaysLoad: true, timeout }
    yield* fs.writeFileString(servers, JSON.stringify({ mcpServers: { theseus } }))
    yield* fs.writeFileString(prompt, system)
    return {
      args: [
        ...["--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"],
        // Not --bare, which would also ignore a subscription's login.
        ...["--tools", "", "--setting-sources", "", "--disable-slash-commands", "--system-prompt-file", prompt],
        ...["--strict-mcp-config", "--mcp-config", servers, "--allowedTools", "mcp__theseus"],
        ...["--permission-mode", "dontAsk"],
        ...(model ? [`--model=${model}`] : []),
        ...(session ? [`--resume=${session}`] : []),
      ],
      env: {
        MCP_TOOL_TIMEOUT: `${timeout}`,
        CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: `${timeout}`,
        CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: "0",
      },
    }
  }),

  read: reading(Line, (line) => {
    switch (line.type) {
      case "stream_event":
        return streamed(line.event)
      case "rate_limit_event":
        return { resetsAt: line.rate_limit_info.resetsAt * 1000 }
      case "result": {
        // Its subtype is "success" even for a failed login.
        if (!line.is_error) return { answer: line.result ?? "" }
        const status = line.api_error_status ? ` (HTTP ${line.api_error_status})` : ""
        return { failed: `${line.result ?? line.errors?.join(" ")}${status}` }
      }
      case "system":
        if (line.subtype === "init") return { session: line.session_id }
        // One retry may refresh a token. Left alone, it would try a bad key for minutes.
        if (line.error === "authentication_failed" && line.attempt > 2) return { failed: "authentication failed" }
        return {
          writing: false,
          retry: { attempt: line.attempt, delayMillis: line.retry_delay_ms, message: line.error },
        }
    }
  }),
}
