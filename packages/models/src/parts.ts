import { Option, Schema } from "effect"
import type { Reply, ToolCall } from "#core"

/**
 * A reply in the order it was written, which services check when it is sent back. A `sealed` part means nothing to
 * Theseus (signed thinking, say), and neither do the `extra` fields that a service put on a text or a call.
 */
export type Part<Call> =
  | { readonly type: "text"; readonly text: string; readonly extra?: Schema.JsonObject }
  | { readonly type: "call"; readonly call: Call; readonly extra?: Schema.JsonObject }
  | { readonly type: "sealed"; readonly value: Schema.JsonObject }

/** A call as it was streamed. */
export interface RawCall {
  id: string
  name: string
  arguments: string
}

/** `Reply.opaque`. Its nth `call` stands for the reply's nth call, and each `text` for a stretch of the reply's text. */
const Layout = Schema.Array(
  Schema.Union([
    Schema.Struct({ type: Schema.Literal("text"), length: Schema.Int, extra: Schema.optionalKey(Schema.JsonObject) }),
    Schema.Struct({ type: Schema.Literal("call"), extra: Schema.optionalKey(Schema.JsonObject) }),
    Schema.Struct({ type: Schema.Literal("sealed"), value: Schema.JsonObject }),
  ]),
)
const decodeLayout = Schema.decodeUnknownOption(Layout)

const paragraph = "\n\n"

export const isBlank = (text: string): boolean => text.trim() === ""

/** Strict on purpose: arguments that were cut short must never be completed and run. */
export const parseObject: (json: string) => Option.Option<Schema.JsonObject> = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.JsonObject),
)

/** Splits parts into what the engine reads and the layout that puts them together again. */
export const pack = (
  written: ReadonlyArray<Part<RawCall>>,
  stop: Reply["stop"],
): Pick<Reply, "text" | "calls" | "opaque"> => {
  const parts = written.filter((part) => part.type !== "text" || !isBlank(part.text))
  // Services refuse reasoning that leads to nothing.
  while (parts.at(-1)?.type === "sealed") parts.pop()

  const texts: Array<string> = []
  const calls: Array<ToolCall> = []
  const layout = parts.map((part): (typeof Layout.Type)[number] => {
    if (part.type === "sealed") return part
    const extra = part.extra && Object.keys(part.extra).length > 0 && { extra: part.extra }
    if (part.type === "text") {
      texts.push(part.text)
      return { type: "text", length: part.text.length, ...extra }
    }
    calls.push(toCall(part.call, stop !== "end" && part === parts.at(-1)))
    return { type: "call", ...extra }
  })
  const plain = layout.every((slot) => slot.type !== "sealed" && slot.extra === undefined)
  return { text: texts.join(paragraph), calls, ...(!plain && { opaque: layout }) }
}

const toCall = ({ id, name, arguments: json }: RawCall, interrupted: boolean): ToolCall => {
  // No arguments are sent for a tool that takes none, but also for a call that was cut off before they began.
  if (isBlank(json) && !interrupted) return { id, name, input: {} }
  return Option.match(parseObject(json), {
    onSome: (input) => ({ id, name, input }),
    onNone: () => ({ id, name, input: {}, malformed: json }),
  })
}

/** The inverse of `pack`. A layout that no longer fits the reply, because a step edited it, is dropped whole. */
export const unpack = <Call>(text: string, calls: ReadonlyArray<Call>, opaque: unknown): Array<Part<Call>> => {
  const parts: Array<Part<Call>> = []
  const texts: Array<string> = []
  let offset = 0
  let position = 0
  for (const slot of opaque === undefined ? [] : Option.getOrElse(decodeLayout(opaque), () => [])) {
    if (slot.type === "sealed") {
      parts.push(slot)
    } else if (slot.type === "call") {
      const call = calls[position++]
      if (call !== undefined) parts.push({ ...slot, call })
    } else {
      const { length, ...rest } = slot
      const stretch = text.slice(offset, offset + length)
      offset += length + paragraph.length
      texts.push(stretch)
      parts.push({ ...rest, text: stretch })
    }
  }
  if (position === calls.length && texts.join(paragraph) === text && !texts.some(isBlank)) return parts

  const callParts = calls.map((call) => ({ type: "call" as const, call }))
  return isBlank(text) ? callParts : [{ type: "text", text }, ...callParts]
}
