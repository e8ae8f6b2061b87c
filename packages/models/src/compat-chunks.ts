import { Option, Predicate, Record, Schema } from "effect"
import type { Reply } from "#core"
import { isBlank, type Part, parseObject, type RawCall } from "./parts.js"
import type { Tokens } from "./price.js"
import type { ReplyStream } from "./provider.js"

// Servers depart from OpenAI's chunk in every way they can, so each field may be absent or null.
const maybe = <S extends Schema.Top>(schema: S) => Schema.optional(Schema.NullOr(schema))

const Fragment = Schema.StructWithRest(
  Schema.Struct({
    index: maybe(Schema.Finite),
    id: maybe(Schema.String),
    function: maybe(Schema.Struct({ name: maybe(Schema.String), arguments: maybe(Schema.Json) })),
  }),
  [Schema.Record(Schema.String, Schema.Unknown)],
)

const Delta = Schema.Struct({
  content: maybe(Schema.Union([Schema.String, Schema.Array(Schema.Struct({ text: maybe(Schema.String) }))])),
  refusal: maybe(Schema.String),
  tool_calls: maybe(Schema.Array(Fragment)),
  reasoning_content: maybe(Schema.String),
  reasoning: maybe(Schema.String),
  reasoning_details: maybe(Schema.Array(Schema.JsonObject)),
  extra_content: maybe(Schema.JsonObject),
})

const Usage = Schema.Struct({
  prompt_tokens: maybe(Schema.Int),
  completion_tokens: maybe(Schema.Int),
  total_tokens: maybe(Schema.Int),
  prompt_tokens_details: maybe(
    Schema.Struct({ cached_tokens: maybe(Schema.Int), cache_write_tokens: maybe(Schema.Int) }),
  ),
})

const decodeChunk = Schema.decodeUnknownSync(
  Schema.Struct({
    choices: maybe(Schema.Array(Schema.Struct({ delta: maybe(Delta), finish_reason: maybe(Schema.String) }))),
    usage: maybe(Usage),
  }),
)

interface OpenCall {
  readonly index: number
  readonly call: RawCall
  readonly extra: Record<string, Schema.Json>
}

/** The fields of a reply that servers want to see again. */
type Reasoning = {
  reasoning_content?: string
  reasoning?: string
  reasoning_details?: Array<Schema.JsonObject>
  extra_content?: Schema.JsonObject
}

const stops = new Map<string, Reply["stop"]>([
  ["length", "cut"],
  ["content_filter", "refusal"],
])

/** Assembles a Chat Completions stream. `isClosed` says whether it ended with `[DONE]`, which is all that some servers send. */
export async function* readChunks(chunks: AsyncIterable<unknown>, isClosed: () => boolean): ReplyStream {
  const calls: Array<OpenCall> = []
  const reasoning: Reasoning = {}
  let text = ""
  let refused = false
  let finish: string | undefined
  let tokens: Tokens | undefined

  for await (const chunk of chunks) {
    const { choices, usage } = decodeChunk(chunk)
    if (usage) tokens = toTokens(usage)
    finish = choices?.[0]?.finish_reason || finish
    const delta = choices?.[0]?.delta
    if (!delta) continue

    for (const fragment of delta.tool_calls ?? []) addFragment(calls, fragment)
    addReasoning(reasoning, delta)
    refused ||= Boolean(delta.refusal)
    const content = Predicate.isString(delta.content) ? delta.content : delta.content?.map(({ text }) => text).join("")
    const said = (content ?? "") + (delta.refusal ?? "")
    text += said
    yield said
  }
  const areWhole = calls.every(({ call }) => isBlank(call.arguments) || Option.isSome(parseObject(call.arguments)))
  if (isClosed() && areWhole && (calls.length > 0 || text !== "")) finish ??= "stop"
  if (finish === undefined || finish === "error") return undefined

  const parts: Array<Part<RawCall>> = [
    ...(Object.keys(reasoning).length > 0 ? [{ type: "sealed", value: reasoning } as const] : []),
    { type: "text", text },
    ...calls.map(({ call, extra }) => ({ type: "call", call, extra }) as const),
  ]
  return { parts, stop: refused ? "refusal" : (stops.get(finish) ?? "end"), tokens }
}

const addFragment = (calls: Array<OpenCall>, fragment: typeof Fragment.Type): void => {
  const { index, id, type: _, function: written, ...extra } = fragment
  const json = written?.arguments ?? ""
  const piece = {
    id: id ?? "",
    name: written?.name ?? "",
    arguments: Predicate.isString(json) ? json : JSON.stringify(json),
  }

  let open = calls.findLast((call) => call.index === (index ?? call.index))
  if (open === undefined || beginsAnother(open.call, piece)) {
    open = { index: index ?? calls.length, call: { id: "", name: "", arguments: "" }, extra: {} }
    calls.push(open)
  }
  open.call.id ||= piece.id
  open.call.name ||= piece.name
  open.call.arguments += piece.arguments
  Object.assign(open.extra, Record.filter(extra, Predicate.isNotNullish))
}

/** Some servers give parallel calls one index, or one id or none. Others repeat the id and name on every piece. */
const beginsAnother = (call: RawCall, piece: RawCall): boolean => {
  if (piece.name === "" || call.name === "") return false
  if (piece.name !== call.name || (piece.id !== "" && call.id !== "" && piece.id !== call.id)) return true
  const echo = piece.id !== "" && piece.arguments === ""
  return !echo && call.arguments.trimEnd().endsWith("}") && Option.isSome(parseObject(call.arguments))
}

const addReasoning = (kept: Reasoning, delta: typeof Delta.Type): void => {
  // DeepSeek wants it back even when it is empty.
  if (Predicate.isString(delta.reasoning_content))
    kept.reasoning_content = (kept.reasoning_content ?? "") + delta.reasoning_content
  if (delta.reasoning) kept.reasoning = (kept.reasoning ?? "") + delta.reasoning
  if (delta.extra_content) kept.extra_content = { ...kept.extra_content, ...delta.extra_content }

  // OpenRouter streams one signed block as many details, and takes it back only whole.
  for (const detail of delta.reasoning_details ?? []) {
    kept.reasoning_details ??= []
    const last = kept.reasoning_details.at(-1)
    const name = detail.type === "reasoning.summary" ? "summary" : "text"
    const continues = last && last.type === detail.type && last.index === detail.index && !last.signature && !last.data
    if (continues) kept.reasoning_details.pop()
    kept.reasoning_details.push(
      continues ? { ...last, ...detail, [name]: `${last[name] ?? ""}${detail[name] ?? ""}` } : detail,
    )
  }
}

const toTokens = (usage: typeof Usage.Type): Tokens => {
  const input = usage.prompt_tokens ?? 0
  return {
    input,
    cacheRead: usage.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWrite: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    // Gemini bills reasoning, but counts it only in the total.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - input),
  }
}
