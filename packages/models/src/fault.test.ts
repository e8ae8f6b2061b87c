import { describe, expect, test } from "bun:test"
import { caller } from "../test/ask.js"
import { type ServiceName, type Step, serveModel, services } from "../test/serve-model.js"
import { classify } from "./fault.js"

const failureOf = async (service: ServiceName, step: Step) => {
  using server = serveModel(service, () => step)
  const { _tag, message } = await caller(server).failure()
  return { _tag, message, requests: server.requests.length }
}
const status = (status: number, message: string, more = {}): Step => ({ error: { status, message, ...more } })
const rejected = (words: RegExp) =>
  ({ _tag: "ModelRejected", message: expect.stringMatching(words), requests: 1 }) as const

describe.each([...services])("%s", (service) => {
  test("a wrong key fails at once, naming its variable and not the key", async () => {
    using server = serveModel(service, () => ({}))
    const variable = Object.keys(server.env).find((name) => name.endsWith("_KEY")) ?? ""
    const error = await caller({ ...server, env: { ...server.env, [variable]: "wrong-secret" } }).failure()
    expect(server.requests.map(({ refused }) => refused)).toEqual([expect.stringContaining("wrong-secret")])
    expect(error).toMatchObject({ _tag: "ModelRejected", message: expect.stringContaining(`Check ${variable}`) })
    expect(Bun.inspect(error)).not.toContain("wrong-secret")
  })

  test("a retry's message leaves out an echoed key, even where it is cut short", async () => {
    using server = serveModel(service, () => status(500, `${"x".repeat(485)} secret-of-some-length`), {
      key: "secret-of-some-length",
    })
    const model = caller(server, { retries: 1 })
    await model.failure()
    expect(model.retries[0]?.message).toContain("x [key]")
  })

  test("an unknown model fails at once", async () => {
    expect(await failureOf(service, status(404, "no such model"))).toEqual(
      rejected(/no such model.*id and \w+_BASE_URL/),
    )
  })

  test("a web page in place of a stream points to the URL", async () => {
    const response = new Response("<p>Hello", { headers: { "content-type": "text/html" } })
    expect(await failureOf(service, { response })).toEqual(rejected(/not an event stream.*_BASE_URL/))
  })

  test("a request refused in the stream is not sent again", async () => {
    const midway = { type: "invalid_request_error", message: "Bad field" }
    expect(await failureOf(service, { midway })).toEqual(rejected(/refused the request.*Bad field/))
  })
})

test.each<[ServiceName, Step]>([
  ["anthropic", status(400, "Your credit balance is too low to access the Anthropic API.")],
  ["anthropic", status(429, "Limit reached", { type: "rate_limit_error", code: "enforced_spend_limit_reached" })],
  ["openai", status(429, "You exceeded your current quota", { code: "insufficient_quota" })],
  ["openai", { midway: { message: "You exceeded your current quota", code: "insufficient_quota" } }],
  ["compat", status(402, "Payment required")],
])("exhausted credit is a rejection: %s %j", async (service, step) => {
  expect(await failureOf(service, step)).toEqual(rejected(/out of credit/))
})

test.each<[ServiceName, Step]>([
  ["anthropic", status(400, "prompt is too long: 210000 tokens > 200000 maximum")],
  ["anthropic", status(413, "Request exceeds the maximum size")],
  ["openai", status(400, "Your input exceeds the context window of this model.")],
  ["openai", { midway: { code: "context_length_exceeded", message: "Too much." } }],
  ["compat", status(400, "request (9000 tokens) exceeds the available context size (4096 tokens)")],
  ["compat", { midway: { code: 500, message: "Context size has been exceeded." } }],
  ["compat", { response: Response.json({ message: "This model's maximum context length is 4096" }, { status: 400 }) }],
  ["compat", status(400, "The decoder prompt (length 9000) is longer than the maximum model length of 4096.")],
  ["compat", status(400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).")],
])("a prompt that is too long is an overflow: %s %j", async (service, step) => {
  expect(await failureOf(service, step)).toMatchObject({ _tag: "ModelOverflow", requests: 1 })
})

test.each([
  [{ "retry-after": "7" }, 7000],
  [{ "retry-after": "7", "retry-after-ms": "6500" }, 6500],
  [{ "retry-after": "Thu, 01 Jan 1970 00:01:00 GMT" }, 50_000],
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:00 GMT" }, 0],
  [{ "retry-after": "soon" }, undefined],
])("reads the wait from %j", (headers, millis) => {
  const fault = classify(
    { status: 429, message: "You exceeded your current quota", headers: new Headers(headers) },
    10_000,
  )
  expect([fault.kind, fault.retryAfterMillis]).toEqual(["transient", millis])
})
