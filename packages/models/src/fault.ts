import { Data, Predicate, Redacted } from "effect"
import { type ModelError, ModelOverflow, ModelRejected, ModelUnavailable } from "theseus-missions"
import type { Endpoint } from "./endpoint.js"

/** Why one attempt failed. `detail` is the service's own words and may hold the key, so it leaves only by `explain`. */
export class Fault extends Data.TaggedError("Fault")<{
  readonly kind: "overflow" | "credit" | "key" | "missing" | "refused" | "unreachable" | "silent" | "transient"
  readonly detail: string
  readonly retryAfterMillis?: number | undefined
}> {}

const anyOf = (...patterns: ReadonlyArray<RegExp>): RegExp => new RegExp(patterns.map((p) => p.source).join("|"), "i")

const overflow = anyOf(
  /prompt is too long|exceed context limit|request.too.large/, // Anthropic
  /context_length_exceeded|exceeds the context window/, // OpenAI
  /maximum (context|model|prompt) length|model's context length is only/, // vLLM, OpenRouter, xAI
  /exceed_context_size|exceeds the available context size|context size has been exceeded/, // llama.cpp
  /input token count.*exceeds the maximum/, // Gemini
  /prompt too long|exceeds the context length|greater than the context length/, // Ollama, LM Studio
)
// Not "exceeded your current quota", which Gemini also says of a limit that lifts within a minute.
const credit = /insufficient.(quota|credits|balance)|credit balance|billing_error|spend_limit_reached/i
const unreachable = /ECONNREFUSED|ConnectionRefused|FailedToOpenSocket|ENOTFOUND|E(HOST|NET)UNREACH|CERT|SSL|bad port/

/** An error inside a stream has no HTTP status, only a name that stands for one. */
const statusByName: ReadonlyArray<readonly [RegExp, number]> = [
  [/authentication_error|invalid_api_key|permission_error/, 401],
  [/not_found_error|model_not_found/, 404],
  [/invalid_request_error|invalid_prompt|bio_policy|policy_violation/, 400],
]

const field = (value: unknown, name: string): unknown => (Predicate.hasProperty(value, name) ? value[name] : undefined)

/** Reads what either SDK throws. Both put `status`, `headers` and the body, as `error`, on their errors. */
export const classify = (thrown: unknown, now: number): Fault => {
  const body = field(thrown, "error")
  const detail = String(field(thrown, "message") ?? thrown)
  if (body === undefined && field(thrown, "status") === undefined) return connectionFault(thrown)

  const words = `${detail} ${JSON.stringify(body)}`
  const stated = Number(field(thrown, "status") ?? field(field(body, "error") ?? body, "code"))
  const status = stated >= 300 && stated < 600 ? stated : (statusByName.find(([name]) => name.test(words))?.[1] ?? 500)

  if (status === 402 || credit.test(words)) return new Fault({ kind: "credit", detail })
  if (status === 413 || overflow.test(words)) return new Fault({ kind: "overflow", detail })
  if (status === 401 || status === 403) return new Fault({ kind: "key", detail })
  if (status === 404 || status === 405) return new Fault({ kind: "missing", detail })
  if (status < 500 && ![408, 409, 429].includes(status)) return new Fault({ kind: "refused", detail })
  return new Fault({ kind: "transient", detail, retryAfterMillis: retryAfter(field(thrown, "headers"), now) })
}

/** The runtime's own error, which has the useful code, lies at the bottom of the SDK's. */
const connectionFault = (thrown: unknown): Fault => {
  const cause = field(thrown, "cause")
  if (cause instanceof Error && cause !== thrown) return connectionFault(cause)
  const code = String(field(thrown, "code") ?? "")
  const message = String(field(thrown, "message") ?? thrown)
  const detail = message.includes(code) ? message : `${code}: ${message}`
  return new Fault({ kind: unreachable.test(detail) ? "unreachable" : "transient", detail })
}

const retryAfter = (headers: unknown, now: number): number | undefined => {
  if (!(headers instanceof Headers)) return undefined
  const after = headers.get("retry-after") || "none"
  const millis = [Number(headers.get("retry-after-ms") || "none"), Number(after) * 1000, Date.parse(after) - now]
  const stated = millis.find(Number.isFinite)
  return stated === undefined ? undefined : Math.max(0, Math.ceil(stated))
}

/** Says what happened, to what, and what to do next. */
export const explain = (fault: Fault, model: string, endpoint: Endpoint): ModelError => {
  const { keySource, urlSource } = endpoint
  const url = `${endpoint.url.origin}${endpoint.url.pathname}`.replace(/\/$/, "")
  const detail = withoutKey(fault.detail, endpoint).replace(/\s+/g, " ").trim().slice(0, 500).toWellFormed()
  const rejected = (message: string) => new ModelRejected({ message })

  switch (fault.kind) {
    case "overflow":
      return new ModelOverflow({ message: `The prompt is too long for ${model} (${detail}).` })
    case "credit":
      return rejected(`The account for ${model} is out of credit (${detail}). Add credit, or change ${keySource}.`)
    case "key":
      return rejected(`${url} denied access to ${model} (${detail}). Check ${keySource}.`)
    case "missing":
      return rejected(`${url} does not serve ${model} (${detail}). Check the model's id and ${urlSource}.`)
    case "refused":
      return rejected(`${url} refused the request for ${model} (${detail}).`)
    case "unreachable":
      return new ModelUnavailable({
        message: `Cannot connect to ${url} for ${model} (${detail}). Check that the server is up, and check ${urlSource}.`,
      })
    case "silent":
    case "transient":
      return new ModelUnavailable({
        message: `${model} at ${url} gave no reply (${detail}).`,
        ...(fault.retryAfterMillis !== undefined && { retryAfterMillis: fault.retryAfterMillis }),
      })
  }
}

const withoutKey = (text: string, endpoint: Endpoint): string => {
  if (endpoint.key === undefined) return text
  const key = Redacted.value(endpoint.key)
  const spellings = new Set([key, JSON.stringify(key).slice(1, -1), encodeURIComponent(key)])
  return [...spellings].reduce((rest, spelling) => rest.replaceAll(spelling, "[key]"), text)
}
