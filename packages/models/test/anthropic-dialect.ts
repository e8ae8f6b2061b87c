import { type Answer, type Dialect, halves, isJsonObject, type ScriptedError, sign, toolName } from "./script.js"

export interface AnthropicBlock {
  readonly type: string
  readonly text?: string
  readonly id?: string
  readonly name?: string
  readonly input?: unknown
  readonly tool_use_id?: string
  readonly content?: string | ReadonlyArray<AnthropicBlock>
  readonly is_error?: boolean
  readonly thinking?: string
  readonly signature?: string
  readonly data?: string
}

export interface AnthropicBody {
  readonly model: string
  readonly max_tokens?: number
  readonly system?: string | ReadonlyArray<AnthropicBlock>
  readonly tools?: ReadonlyArray<{ readonly name: string; readonly input_schema?: { readonly type?: unknown } }>
  readonly thinking?: { readonly block_binding?: { readonly prefix_mismatch_behavior?: string } }
  readonly messages: ReadonlyArray<{ readonly role: string; readonly content: string | ReadonlyArray<AnthropicBlock> }>
}

const blocksOf = (content: AnthropicBlock["content"] = []): ReadonlyArray<AnthropicBlock> =>
  typeof content === "string" ? [{ type: "text", text: content }] : content
const isEmptyText = (block: AnthropicBlock) => block.type === "text" && !block.text?.trim()
const isThinking = (block?: AnthropicBlock) => block?.type === "thinking" || block?.type === "redacted_thinking"

/** Thinking is bound to the request that produced it. Cache markers may move without voiding it. */
const binding = (body: AnthropicBody, messages: number): string =>
  sign(
    JSON.stringify([body.system, body.tools, body.messages.slice(0, messages)], (key, value) =>
      key === "cache_control" ? undefined : value,
    ),
  )

const validate = (body: AnthropicBody, headers?: Headers): string | undefined => {
  for (const name of ["temperature", "top_p", "top_k"]) if (name in body) return `\`${name}\` is not supported`
  if (!Number.isInteger(body.max_tokens)) return "max_tokens: Field required"
  if (blocksOf(body.system).some(isEmptyText)) return "system: text content blocks must contain non-whitespace text"
  if (body.thinking?.block_binding && headers && !headers.get("anthropic-beta")?.includes("thinking-binding")) {
    return "thinking.block_binding: Extra inputs are not permitted"
  }
  for (const tool of body.tools ?? []) {
    if (!toolName.test(tool.name)) return "tools: name should match pattern '^[a-zA-Z0-9_-]{1,64}$'"
    if (tool.input_schema && tool.input_schema.type !== "object") return "tools: input_schema.type should be 'object'"
  }
  if (body.messages.length === 0) return "messages: at least one message is required"
  if (body.messages.at(-1)?.role === "assistant") return "The conversation must end with a user message."

  const ids = new Set<string>()
  let unanswered: Array<string> = []
  for (const [index, message] of body.messages.entries()) {
    const at = `messages.${index}`
    const blocks = blocksOf(message.content)
    if (blocks.length === 0) return `${at}: all messages must have non-empty content`
    const leading = blocks.slice(0, unanswered.length).map((block) => block.tool_use_id)
    if (unanswered.some((id) => !leading.includes(id))) {
      return `${at}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`
    }
    if (blocks.slice(unanswered.length).some((block) => block.type === "tool_result")) {
      return `${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks`
    }
    if (isThinking(blocks.at(-1))) return `${at}: The final block in an assistant message cannot be \`thinking\`.`

    unanswered = []
    for (const block of blocks) {
      const problem = blockProblem(block, body, index)
      if (problem !== undefined) return `${at}: ${problem}`
      if (block.type !== "tool_use" || block.id === undefined) continue
      if (ids.has(block.id)) return `${at}: \`tool_use\` ids must be unique`
      ids.add(block.id)
      unanswered.push(block.id)
    }
  }
  return undefined
}

const blockProblem = (block: AnthropicBlock, body: AnthropicBody, index: number): string | undefined => {
  switch (block.type) {
    case "text":
      return isEmptyText(block) ? "text content blocks must contain non-whitespace text" : undefined
    case "tool_use":
      if (!/^[\w-]+$/.test(block.id ?? "")) return "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
      if (!toolName.test(block.name ?? "")) return "tool_use.name: String should match pattern"
      if ("malformed" in block) return "tool_use.malformed: Extra inputs are not permitted"
      return isJsonObject(JSON.stringify(block.input)) ? undefined : "tool_use.input: Input should be a dictionary"
    case "tool_result":
      return blocksOf(block.content).some(isEmptyText) ? "tool_result: content cannot be empty" : undefined
    case "redacted_thinking":
      return block.data === sign(body.model) ? undefined : "Invalid `data` in `redacted_thinking` block"
    case "thinking": {
      const [content, conversation] = block.signature?.split(".") ?? []
      if (content !== sign(body.model, block.thinking)) return "Invalid `signature` in `thinking` block"
      const lenient = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block"
      if (lenient || conversation === binding(body, index)) return undefined
      return 'The block is bound to a different conversation. Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".'
    }
    default:
      return undefined
  }
}

const events = ({ text, thinking, calls, stop, usage }: Answer, body: AnthropicBody) => {
  const blocks: Array<[start: object, ...deltas: Array<object>]> = []
  if (thinking !== undefined) {
    blocks.push(
      [
        { type: "thinking", thinking: "", signature: "" },
        ...halves(thinking).map((half) => ({ type: "thinking_delta", thinking: half })),
        { type: "signature_delta", signature: `${sign(body.model, thinking)}.${binding(body, body.messages.length)}` },
      ],
      [{ type: "redacted_thinking", data: sign(body.model) }],
    )
  }
  if (text !== undefined) {
    blocks.push([{ type: "text", text: "" }, ...halves(text).map((half) => ({ type: "text_delta", text: half }))])
  }
  for (const { id, name, arguments: json } of calls) {
    const deltas = halves(json).map((half) => ({ type: "input_json_delta", partial_json: half }))
    blocks.push([{ type: "tool_use", id, name, input: {} }, ...deltas])
  }

  const counts = {
    input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
    output_tokens: 1,
  }
  const message = { id: `msg_${sign(body)}`, type: "message", role: "assistant", model: body.model, content: [] }
  const stop_reason = stop === "cut" ? "max_tokens" : (stop ?? (calls.length > 0 ? "tool_use" : "end_turn"))
  return {
    content: [
      { type: "message_start", message: { ...message, stop_reason: null, usage: counts } },
      { type: "ping" },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ],
    ending: [
      { type: "message_delta", delta: { stop_reason }, usage: { input_tokens: null, output_tokens: usage.output } },
      { type: "message_stop" },
    ],
  }
}

const errorBody = ({ message, type = "api_error", code }: ScriptedError): object => ({
  type: "error",
  error: { type, message, ...(code !== undefined && { details: { error_code: code } }) },
})

export const anthropicDialect: Dialect<AnthropicBody> = {
  model: "claude-sonnet-5-5",
  basePath: "",
  path: "/v1/messages",
  keyVariable: "ANTHROPIC_API_KEY",
  urlVariable: "ANTHROPIC_BASE_URL",
  validate,
  turn: (body) => body.messages.filter(({ role }) => role === "assistant").length,
  events,
  errorBody,
  errorEvent: errorBody,
}
