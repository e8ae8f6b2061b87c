import { Predicate, Schema } from "effect"
import type { Message, ModelRequest } from "../llm-provider.js"
import { type Exchange, exchangesOf } from "./exchanges.js"
import { prompts } from "./prompts.js"

/** Of the steps that may go, those before `dropped` are left out, and the others before `masked` lose their output. */
export class Trim extends Schema.Opaque<Trim>()(
  // `length` is how many messages the history had when this was decided.
  Schema.Struct({ dropped: Schema.Int, masked: Schema.Int, length: Schema.Int }),
) {}

export const untrimmed: Trim = { dropped: 0, masked: 0, length: 0 }

/** Output shorter than this stays, since its mask would save little. */
const short = 200

const isPinned = ([first]: Exchange, keep: ReadonlyArray<string>): boolean =>
  first?.role !== "assistant" || first.reply.calls.some(({ name }) => keep.includes(name))

const mask = (step: Exchange): Exchange =>
  step.map((message) =>
    message.role === "tool" && message.text.length > short ? { ...message, text: prompts.masked } : message,
  )

export const applyTrim = (request: ModelRequest, trim: Trim, keep: ReadonlyArray<string>): ModelRequest => {
  if (trim.masked === 0) return request
  const messages = exchangesOf(request.messages).flatMap((step, index): Exchange => {
    const kept = isPinned(step, keep) || index >= trim.masked ? step : index >= trim.dropped ? mask(step) : []
    return index === trim.dropped - 1 ? [...kept, { role: "user", text: prompts.dropped }] : kept
  })
  return { ...request, messages }
}

/** Keeps the latest output, up to an eighth of the room, and leaves half of the room free if it can. */
export const planTrim = (request: ModelRequest, room: number, keep: ReadonlyArray<string>): Trim => {
  const steps = exchangesOf(request.messages)
  const { length } = request.messages
  // The model has not seen the last reply's results yet, so they always stay.
  let masked = Math.max(
    0,
    steps.findLastIndex(([first]) => first?.role === "assistant"),
  )
  let recent = total(steps.slice(masked).flat())
  while (masked > 0 && recent + total(steps[masked - 1] ?? []) <= room / 8) recent += total(steps[--masked] ?? [])

  let size = bytesOf(applyTrim(request, { dropped: 0, masked, length }, keep))
  let dropped = 0
  for (const [index, step] of steps.slice(0, masked).entries()) {
    if (size <= room / 2) break
    if (isPinned(step, keep)) continue
    size -= total(mask(step))
    dropped = index + 1
  }
  return { dropped, masked, length }
}

/** The last resort, when one step is too much by itself: cuts the middle out of each long result and input. */
export const squeeze = (request: ModelRequest, room: number): ModelRequest => {
  const cutTo = (longest: number) => ({
    ...request,
    messages: request.messages.map((message) => cut(message, longest)),
  })
  let squeezed = request
  for (let longest = room; bytesOf(squeezed) > room && longest > short; longest *= 0.75) squeezed = cutTo(longest)
  return squeezed
}

const cut = (message: Message, longest: number): Message => {
  const end = Math.floor(longest / 2)
  const shorten = <A>(value: A) =>
    Predicate.isString(value) && value.length > longest + short
      ? `${value.slice(0, end)}\n${prompts.squeezed}\n${value.slice(-end)}`.toWellFormed()
      : value
  if (message.role !== "assistant")
    return message.role === "tool" ? { ...message, text: shorten(message.text) } : message
  const calls = message.reply.calls.map((call) => ({
    ...call,
    input: JSON.parse(JSON.stringify(call.input), (_, value: unknown) => shorten(value)),
  }))
  return { ...message, reply: { ...message.reply, calls } }
}

/** About what the request weighs on the wire. */
export const bytesOf = ({ system, tools, messages }: ModelRequest): number =>
  weigh(system) +
  total(tools, ({ name, description, inputSchema }) => [name, description, inputSchema]) +
  total(messages)

const weigh = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length

const weights = new WeakMap<object, number>()

const total = <A extends object>(items: ReadonlyArray<A>, sent: (item: A) => unknown = (item) => item): number =>
  items.reduce((sum, item) => {
    const weight = weights.get(item) ?? weigh(sent(item))
    weights.set(item, weight)
    return sum + weight
  }, 0)
