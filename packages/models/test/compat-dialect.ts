import { type Answer, type Dialect, halves, isJsonObject, sign, toolName } from "./script.js"

export interface CompatMessage {
  readonly role: string
  readonly content?: string | null
  readonly reasoning_content?: string
  readonly tool_call_id?: string
  readonly tool_calls?: ReadonlyArray<{
    readonly id: string
    readonly function: { readonly name: string; readonly arguments: string }
    readonly extra_content?: { readonly google?: { readonly thought_signature?: string } }
  }>
}

export interface CompatBody {
  readonly model: string
  readonly stream_options?: { readonly include_usage?: boolean }
  readonly tools?: ReadonlyArray<{ readonly function: { readonly name: string; readonly parameters?: object } }>
  readonly messages: ReadonlyArray<CompatMessage>
}

/** The rules of several servers together, since a request may go to any of them. */
const validate = (body: CompatBody): string | undefined => {
  if (body.tools?.length === 0) return "`tools` must not be an empty array."
  if (body.tools?.some((tool) => !toolName.test(tool.function.name))) return "Invalid function name."
  if (!["user", "tool"].includes(body.messages.at(-1)?.role ?? "")) return "Expected last role User or Tool."

  const ids = new Set<string>()
  const unanswered = new Set<string>()
  for (const [index, message] of body.messages.entries()) {
    const at = `messages[${index}]`
    if (!message.content?.trim() && !message.tool_calls) return `${at}: content must not be empty.`
    if (message.role === "tool") {
      if (!unanswered.delete(message.tool_call_id ?? "")) return `${at}: a tool message must answer a preceding call.`
      continue
    }
    if (unanswered.size > 0) break
    if (message.role === body.messages[index - 1]?.role) return `${at}: Conversation roles must alternate.`
    if (message.role === "system" && index > 0) return `${at}: System message must be at the beginning.`
    if (message.tool_calls?.length === 0) return `${at}.tool_calls: empty array.`
    for (const { id, function: called, extra_content } of message.tool_calls ?? []) {
      if (!id?.trim() || ids.has(id)) return `${at}: tool call ids must be present and unique.`
      if (!toolName.test(called.name)) return `${at}: Invalid function name.`
      if (!isJsonObject(called.arguments)) return `${at}: Failed to parse tool call arguments as JSON.`
      const signature = extra_content?.google?.thought_signature
      if (signature !== undefined && signature !== sign(body.model, message.reasoning_content)) {
        return `${at}: Corrupted thought signature.`
      }
      ids.add(id)
      unanswered.add(id)
    }
  }
  return unanswered.size > 0 ? "A message with 'tool_calls' must be followed by a tool message for each." : undefined
}

export const chunk = (delta: object, finish_reason: string | null = null): object => ({
  id: "chatcmpl-1",
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
})

const events = ({ text, thinking, calls, stop, usage }: Answer, body: CompatBody) => {
  const signed = thinking && { extra_content: { google: { thought_signature: sign(body.model, thinking) } } }
  const finish = stop ? { cut: "length", refusal: "content_filter" }[stop] : calls.length > 0 ? "tool_calls" : "stop"
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
  }
  return {
    content: [
      chunk({ role: "assistant", content: null }),
      ...halves(thinking).map((reasoning_content) => chunk({ reasoning_content })),
      ...halves(text).map((content) => chunk({ content })),
      ...calls.flatMap(({ id, name, arguments: json }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" }, ...signed }] }),
        ...halves(json).map((half) => chunk({ tool_calls: [{ index, function: { arguments: half } }] })),
      ]),
    ],
    ending: [chunk({}, finish), ...(body.stream_options?.include_usage ? [{ choices: [], usage: counts }] : [])],
  }
}

export const compatDialect: Dialect<CompatBody> = {
  model: "local/test-model",
  basePath: "/v1",
  path: "/v1/chat/completions",
  keyVariable: "THESEUS_API_KEY",
  urlVariable: "THESEUS_BASE_URL",
  validate,
  turn: (body) => body.messages.filter(({ role }) => role === "assistant").length,
  events,
  errorBody: (error) => ({ error }),
  errorEvent: (error) => ({ error }),
}
