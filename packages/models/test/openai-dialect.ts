import { type Answer, type Dialect, halves, isJsonObject, sign, toolName } from "./script.js"

export interface OpenAIItem {
  readonly type?: string
  readonly id?: string
  readonly role?: string
  readonly phase?: string
  readonly content?: string | ReadonlyArray<{ readonly type: string; readonly text?: string }>
  readonly encrypted_content?: string
  readonly call_id?: string
  readonly name?: string
  readonly arguments?: string
  readonly output?: unknown
}

export interface OpenAIBody {
  readonly model: string
  readonly store?: boolean
  readonly instructions?: string
  readonly tools?: ReadonlyArray<{
    readonly type: string
    readonly name?: string
    readonly strict?: boolean
    readonly parameters?: { readonly type?: unknown; readonly properties?: unknown }
  }>
  readonly input: ReadonlyArray<OpenAIItem>
}

const byAssistant = (item?: OpenAIItem): boolean =>
  item?.role === "assistant" || item?.type === "reasoning" || item?.type === "function_call"

const validate = (body: OpenAIBody): string | undefined => {
  for (const name of ["temperature", "top_p", "max_tokens", "messages"]) {
    if (name in body) return `Unsupported parameter: '${name}'.`
  }
  for (const tool of body.tools?.filter(({ type }) => type === "function") ?? []) {
    if (!toolName.test(tool.name ?? "")) return "Invalid 'tools.name': string does not match pattern."
    if (tool.parameters?.type !== "object" || !tool.parameters.properties) return "object schema missing properties"
  }
  if (body.input.length === 0) return "Missing required parameter: 'input'."

  const ids = new Set<string>()
  const unanswered = new Set<string>()
  for (const [index, item] of body.input.entries()) {
    const at = `input[${index}]`
    const id = item.call_id ?? ""
    if (item.type === "function_call") {
      if (id === "" || id.length > 64) return `Invalid '${at}.call_id': expected a string of 1 to 64 characters.`
      if (ids.has(id)) return `Duplicate call_id '${id}'.`
      if (item.id !== undefined && !item.id.startsWith("fc")) return `Invalid '${at}.id': expected 'fc'.`
      if (!toolName.test(item.name ?? "")) return `Invalid '${at}.name': string does not match pattern.`
      if (!isJsonObject(item.arguments)) return `Invalid '${at}.arguments': expected a JSON object.`
      ids.add(id)
      unanswered.add(id)
    } else if (item.type === "function_call_output") {
      if (!unanswered.delete(id)) return `No tool call found for function call output with call_id ${id}.`
    } else if (item.type === "reasoning") {
      if (!item.encrypted_content) return `Item with id '${item.id}' not found. Items are not persisted.`
      if (item.encrypted_content.split(".")[0] !== sign(body.model))
        return "The encrypted content could not be verified."
      if (!byAssistant(body.input[index + 1])) {
        return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`
      }
    } else if (item.role !== undefined) {
      const text = typeof item.content === "string" ? item.content : item.content?.map(({ text }) => text).join("")
      if (!text?.trim()) return `Invalid '${at}.content': empty.`
      if (item.phase !== undefined && item.role !== "assistant") return `Unknown parameter: '${at}.phase'.`
    }
  }
  const [open] = unanswered
  return open === undefined ? undefined : `No tool output found for function call ${open}.`
}

const events = ({ text, thinking, calls, stop, usage }: Answer, body: OpenAIBody) => {
  const tag = sign(body)
  const items: Array<{ start: object; deltas: Array<object>; item: { id: string; [field: string]: unknown } }> = []
  if (thinking !== undefined) {
    const start = { type: "reasoning", id: `rs_${tag}`, summary: [] }
    items.push({ start, deltas: [], item: { ...start, encrypted_content: `${sign(body.model)}.${sign(thinking)}` } })
  }
  if (text !== undefined) {
    // Older models label nothing, and this server stands in for one unless it is asked to think.
    const phase = thinking !== undefined && { phase: calls.length > 0 ? "commentary" : "final_answer" }
    const start = { type: "message", id: `msg_${tag}`, role: "assistant", content: [], ...phase }
    const part =
      stop === "refusal" ? { type: "refusal", refusal: text } : { type: "output_text", text, annotations: [] }
    const deltas = halves(text).map((delta) => ({ type: `response.${part.type}.delta`, content_index: 0, delta }))
    items.push({ start, deltas, item: { ...start, status: "completed", content: [part] } })
  }
  for (const [n, { id, name, arguments: json }] of calls.entries()) {
    const start = { type: "function_call", id: `fc_${tag}${n}`, call_id: id, name, arguments: "" }
    const deltas = halves(json).map((delta) => ({ type: "response.function_call_arguments.delta", delta }))
    items.push({ start, deltas, item: { ...start, status: "completed", arguments: json } })
  }

  const reason = stop === "cut" ? "max_output_tokens" : stop === "refusal" && text === undefined && "content_filter"
  const status = reason ? "incomplete" : "completed"
  const response = { id: `resp_${tag}`, object: "response", model: body.model, status: "in_progress", output: [] }
  const finished = {
    ...response,
    status,
    incomplete_details: reason ? { reason } : null,
    output: items.map(({ item }) => item),
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.output,
    },
  }
  return {
    content: [
      { type: "response.created", response },
      ...items.flatMap(({ start, deltas, item }, output_index) => [
        { type: "response.output_item.added", output_index, item: start },
        ...deltas.map((delta) => ({ ...delta, output_index, item_id: item.id })),
        { type: "response.output_item.done", output_index, item },
      ]),
    ],
    ending: [{ type: `response.${status}`, response: finished }],
  }
}

export const openaiDialect: Dialect<OpenAIBody> = {
  model: "gpt-6.1-sol",
  basePath: "/v1",
  path: "/v1/responses",
  keyVariable: "OPENAI_API_KEY",
  urlVariable: "OPENAI_BASE_URL",
  validate,
  turn: ({ input }) => input.filter((item, index) => byAssistant(item) && !byAssistant(input[index - 1])).length,
  events,
  errorBody: (error) => ({ error }),
  errorEvent: (error) => ({ type: "response.failed", response: { status: "failed", error } }),
}
