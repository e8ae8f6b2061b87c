import { Data, Predicate, Redacted } from "effect"
import { type ModelError, ModelOverflow, ModelRejected, ModelUnavailable } from "#core"
import type { Endpoint } from "./endpoint.js"

/** Why one attempt failed. `detail` is the service's own words and may hold the key, so it leaves only by `explain`. */
export class Fault extends Data.TaggedError("Fault")<{
  readonly kind:
    | "overflow"
    | "credit"
    | "key"
    | "missing"
    | "moved"
    | "refused"
    | "garbled"
    | "unreachable"
    | "silent"
    | "transient"
    | "oversized"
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
/** However else a refusal puts it. One about the reply's own limit is not mended by a shorter prompt. */
const tooMuch =
  /^(?!.*(\bmax_(output_|completion_)?tokens|output tokens|schema|\w\[\d+\]\.))(?=.*\b(context|tokens?|prompt|input)\b)(?=.*(exceed|too (long|large|big|many)|longer than|must be <|reduce the length|range of input length))/is
// Not "exceeded your current quota", which Gemini also says of a limit that lifts within a minute.
const credit = /insufficient.(quota|credits|balance)|credit balance|billing_error|spend_limit_reached/i
const unreachable = /ECONNREFUSED|ConnectionRefused|FailedToOpenSocket|ENOTFOUND|E(HOST|NET)UNREACH|CERT|SSL|bad port/

/** An error inside a stream has no HTTP status, only a name that stands for one. */
const statusByName: ReadonlyArray<readonly [RegExp, number]> = [
  [/authentication_error|invalid_api_key|permission_error/, 401],
  [/not_found_error|model_not_found/, 404],
  [/invalid_request_error|invalid_prompt/, 400],
]

/** An error's own `type` or `code` says more than a status that only refuses, or than none. */
const kindByName: ReadonlyArray<readonly [RegExp, Fault["kind"]]> = [
  [/_policy|policy_violation|content_filter/, "refused"],
  [/budget_exceeded/, "credit"],
  [/tool_use_failed|output_parse_failed/, "garbled"],
]

const field = (value: unknown, name: string): unknown => (Predicate.hasProperty(value, name) ? value[name] : undefined)

/** Reads what either SDK throws. Both put `status`, `headers` and the body, as `error`, on their errors. */
export const classify = (thrown: unknown, now: number): Fault => {
  if (thrown instanceof Fault) return thrown
  const body = field(thrown, "error")
  const detail = String(field(thrown, "message") ?? thrown)
  if (body === undefined && field(thrown, "status") === undefined) return connectionFault(thrown)

  const words = `${detail} ${JSON.stringify(body)}`
  const error = field(body, "error") ?? body
  const stated = Number(field(thrown, "status") ?? field(error, "code"))
  const status = stated >= 300 && stated < 600 ? stated : (statusByName.find(([name]) => name.test(words))?.[1] ?? 500)
  const names = `${field(error, "type")} ${field(error, "code")}`
  const isBusy = stated >= 500 || stated === 429
  const named = kindByName.find(([name, kind]) => name.test(names) && (kind !== "refused" || !isBusy))?.[1]
  const kind = named ?? kindOf(status, words)
  return new Fault({ kind, detail, retryAfterMillis: retryAfter(field(thrown, "headers"), now) })
}

/** Wording decides only where one status stands for several things. */
const kindOf = (status: number, words: string): Fault["kind"] => {
  if (status === 402) return "credit"
  if (status === 413) return "overflow"
  if (status < 400) return "moved"
  if (status === 404 || status === 405) return "missing"
  if (credit.test(words)) return "credit"
  if (status === 401 || status === 403) return "key"
  if (overflow.test(words)) return "overflow"
  if (status >= 500 || [408, 409, 429].includes(status)) return "transient"
  return tooMuch.test(words) ? "overflow" : "refused"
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
  const { keySource, urlSource, proxy } = endpoint
  const route = proxy ? `, through the proxy ${proxy.url.origin} that ${proxy.variable} names,` : ""
  const url = `${endpoint.url.origin}${endpoint.url.pathname}`.replace(/\/$/, "") + route
  const detail = withoutSecrets(fault.detail, endpoint).replace(/\s+/g, " ").trim().slice(0, 500).toWellFormed()
  const rejected = (message: string) => new ModelRejected({ message })

  switch (fault.kind) {
    case "overflow":
      return new ModelOverflow({ message: `The prompt is too long for ${model} (${detail}).` })
    case "credit":
      return new ModelRejected({
        message: `The account for ${model} is out of credit (${detail}). Add credit, or change ${keySource}.`,
        billing: true,
      })
    case "key":
      return rejected(
        `${url} denied access to ${model} (${detail}). Check ${keySource}, and any headers that are set for ${endpoint.url.origin}.`,
      )
    case "missing":
      return rejected(`${url} does not serve ${model} (${detail}). Check the model's id and ${urlSource}.`)
    case "moved":
      return rejected(
        `${url} redirects, and headers that may be secret are not sent on. Set ${urlSource} to where it leads.`,
      )
    case "refused":
      return rejected(`${url} refused the request for ${model} (${detail}).`)
    case "garbled":
      return rejected(`${model} keeps writing tool calls that ${url} cannot read (${detail}).`)
    case "oversized":
      return rejected(`The reply of ${model} at ${url} is over the limit of ${detail}, and was not read to its end.`)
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

/** A header may be echoed without its scheme, and a short one is taken to be no secret. */
const withoutSecrets = (text: string, { key, headers }: Endpoint): string => {
  const inHeaders = Object.values(Redacted.value(headers)).flatMap((value) => value.match(/\S{8,}/g) ?? [])
  return [...(key ? [Redacted.value(key)] : []), ...inHeaders]
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .reduce((rest, spelling) => rest.replaceAll(spelling, "[key]"), text)
}
