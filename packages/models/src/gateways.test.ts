import { expect, test } from "bun:test"
import { ConfigProvider, Effect } from "effect"
import { answered, build, caller, user } from "../test/ask.js"
import { chunk } from "../test/compat-dialect.js"
import { serveModel, services } from "../test/serve-model.js"
import { defaultModelRef, modelFromRef } from "./index.js"

const listen = (fetch) => Bun.serve({ hostname: "127.0.0.1", port: 0, fetch })
const refusal = (status, message, more = {}) => ({ error: { status, message, ...more } })
const quiet = { onText: () => Effect.void, onRetry: () => Effect.void }

const outcomeOf = async (service, ...steps) => {
  using server = serveModel(service, (_, __, earlier) => steps[Math.min(earlier, steps.length - 1)])
  const ending = await Effect.runPromise(
    Effect.match(caller(server).generate(), { onSuccess: (one) => one, onFailure: (one) => one }),
  )
  return { ...ending, message: ending.message, requests: server.requests.length }
}

test.each(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"])("the default model for %s has a price and a window", async (key) => {
  const env = { [key]: "k" }
  const ref = await Effect.runPromise(
    Effect.provide(defaultModelRef, ConfigProvider.layer(ConfigProvider.fromEnv({ env }))),
  )
  expect(await Effect.runPromise(build(modelFromRef(ref), env))).toMatchObject({
    priced: true,
    contextWindow: expect.any(Number),
  })
})

test("Ollama is asked what it holds, and is sent no prompt that it would cut", async () => {
  using chat = serveModel("compat", () => ({ text: "Hello." }), { key: "" })
  const models = []
  using ollama = listen(async (request) => {
    const { pathname } = new URL(request.url)
    if (pathname === "/api/ps") return Response.json({ models })
    if (pathname !== "/api/generate")
      return fetch(new URL(pathname, chat.url), { method: "POST", body: await request.text() })
    models.push({ name: `${(await request.json()).model}:latest`, context_length: 4096 })
    return Response.json({ done: true, done_reason: "load" })
  })
  const provider = await Effect.runPromise(build(modelFromRef("ollama/qwen3"), { THESEUS_BASE_URL: `${ollama.url}v1` }))
  const ask = (text) => provider.generate({ system: "", tools: [], messages: [user(text)] }, quiet)

  expect(await Effect.runPromise(Effect.flip(ask("word ".repeat(4000))))).toMatchObject({
    _tag: "ModelOverflow",
    message: expect.stringMatching(/4096 tokens.*OLLAMA_CONTEXT_LENGTH=65536/),
  })
  expect((await Effect.runPromise(ask("Hi"))).text).toBe("Hello.")
  expect([models.length, chat.requests.length]).toEqual([1, 1])
})

const call = (json) => chunk({ tool_calls: [{ index: 0, id: "a", function: { name: "read", arguments: json } }] })

test("empty reasoning goes back", async () => {
  using server = serveModel("compat", () => ({
    events: [chunk({ reasoning_content: "" }), call("{}"), chunk({}, "tool_calls")],
  }))
  const model = caller(server)
  await model.reply([user("Go"), ...answered(await model.reply())])
  expect(server.requests[1].body.messages[2]).toMatchObject({ role: "assistant", reasoning_content: "" })
})

test.each([
  [400, "Invalid request: Your request exceeded model token limit: 262144", "ModelOverflow"],
  [422, "Input validation error: `inputs` is too long, in tokens", "ModelOverflow"],
  [400, "Range of input length should be [1, 129024]", "ModelOverflow"],
  [400, "max_tokens is too large: this model gives at most 4096 completion tokens", "ModelRejected"],
  [422, "`inputs` tokens + `max_new_tokens` must be <= 8193", "ModelOverflow"],
  [400, "Invalid 'input[3].call_id': string too long", "ModelRejected"],
  [429, "Your tokens per minute limit is exceeded", "ModelUnavailable"],
  [401, "Your token has exceeded its life", "ModelRejected"],
  [404, "No endpoint has this maximum context length", "ModelRejected"],
])("%d with “%s” is %s", async (status, message, _tag) => {
  expect(await outcomeOf("compat", refusal(status, message))).toMatchObject({ _tag })
})

test("a call that the service could not parse is asked for again, but not for ever", async () => {
  const garbled = refusal(400, "Failed to call a function.", { type: "invalid_request_error", code: "tool_use_failed" })
  expect(await outcomeOf("compat", garbled, { text: "Better." })).toMatchObject({ text: "Better.", requests: 2 })
  expect(await outcomeOf("compat", garbled)).toMatchObject({ _tag: "ModelRejected", requests: 5 })
})

test.each([
  ["is taken if it was closed", { events: [call('{"n":1}')] }, 1],
  ["is not taken if it was cut", { events: [call('{"n":1}')], midway: "close" }, 2],
  ["is not taken with half a call", { events: [call('{"n":')] }, 2],
])("a stream with no finish reason %s", async (_, step, requests) => {
  const again = { calls: [{ name: "read", input: { n: 1 } }] }
  expect(await outcomeOf("compat", step, again)).toMatchObject({ calls: [{ input: { n: 1 } }], requests })
})

test.each([
  ["openai", { midway: { code: "cyber_policy", message: "Flagged as a risk." } }],
  ["compat", { midway: { type: "content_filter", message: "Flagged as a risk." } }],
  ["compat", refusal(403, "Flagged as a risk.", { code: "content_policy_violation" })],
])("a policy block is not sent again: %s %j", async (service, step) => {
  expect(await outcomeOf(service, step)).toMatchObject({
    message: expect.stringMatching(/refused.*Flagged as a risk/),
    requests: 1,
  })
})

test("a busy service is asked again whatever its error is called, and a spent budget is a bill", async () => {
  expect(await outcomeOf("compat", refusal(429, "Slow", { code: "rate_policy" }), { text: "Hi" })).toMatchObject({
    text: "Hi",
  })
  expect(await outcomeOf("compat", refusal(400, "Token budget exceeded", { type: "budget_exceeded" }))).toMatchObject({
    billing: true,
  })
})

test("a refusal keeps its reason", async () => {
  const stop_details = { type: "refusal", category: "cyber", explanation: "It asks for malware." }
  const events = [
    { type: "message_start", message: { usage: { input_tokens: 1 } } },
    { type: "message_delta", delta: { stop_reason: "refusal", stop_details }, usage: { output_tokens: 0 } },
    { type: "message_stop" },
  ]
  expect(await outcomeOf("anthropic", { events })).toMatchObject({
    stop: "refusal",
    text: "It asks for malware. (cyber)",
  })
})

test("a Messages gateway gets the key in both places", async () => {
  using server = serveModel("anthropic", () => ({ text: "Hi" }))
  await caller(server).reply()
  const { headers } = server.requests[0]
  expect([headers.get("x-api-key"), headers.get("authorization")]).toEqual([server.key, `Bearer ${server.key}`])
})

test.each([...services])("%s sends a user's headers, and no message repeats them", async (service) => {
  using server = serveModel(service, () => refusal(400, "No such pass as open-sesame-123"))
  const headers = { "X-Pass": `Basic \${PASS}` }
  const { message } = await caller(
    { ...server, env: { ...server.env, PASS: "open-sesame-123" } },
    { headers },
  ).failure()
  expect([server.requests[0].headers.get("x-pass"), message]).toEqual([
    "Basic open-sesame-123",
    expect.stringContaining("pass as [key]"),
  ])
  await expect(caller(server, { headers }).reply()).rejects.toThrow("X-Pass needs PASS")
})

test("headers do not follow a redirect", async () => {
  using other = serveModel("compat", () => ({ text: "Hi" }), { key: "" })
  using server = serveModel("compat", () => ({ response: Response.redirect(`${other.url}/chat/completions`, 307) }))
  const { message } = await caller(server, { headers: { "x-pass": "secret" } }).failure()
  expect([message, other.requests]).toEqual([expect.stringContaining("THESEUS_BASE_URL"), []])
})

test("a proxy that fails is named, without its login", async () => {
  using proxy = listen(() => new Response("Who are you?", { status: 407 }))
  const env = { THESEUS_BASE_URL: "http://model.invalid/v1", HTTP_PROXY: `http://me:secret@${proxy.url.host}` }
  const { message } = await caller({ ref: "compat/m", env }).failure()
  expect(message).toContain(`through the proxy ${proxy.url.origin} that HTTP_PROXY names`)
  expect(message).not.toContain("secret")
})

const withTools = async (service, tools, script) => {
  using server = serveModel(service, script)
  const provider = await Effect.runPromise(build(modelFromRef(server.ref), server.env))
  const notes = []
  const listener = { ...quiet, onRetry: ({ message }) => Effect.sync(() => notes.push(message)) }
  const ask = Effect.exit(provider.generate({ system: "", tools, messages: [user("Go")] }, listener))
  const exits = await Effect.runPromise(Effect.all([ask, ask]))
  return { ends: exits.map(({ _tag }) => _tag), notes, sent: server.requests.map(({ body }) => body.tools) }
}

test("alternatives at the top of a schema are merged", async () => {
  const [text, kind] = [{ type: "string" }, (value) => ({ const: value })]
  const inputSchema = {
    anyOf: [{ $ref: "#/$defs/ById" }, { properties: { by: kind("name"), name: text }, required: ["by", "name"] }],
    $defs: { ById: { properties: { by: kind("id"), id: text }, required: ["by", "id"] } },
  }
  const { sent } = await withTools("anthropic", [{ name: "m__find", description: "", inputSchema }], () => ({
    text: "Hi",
  }))
  expect(sent[0][0].input_schema).toEqual({
    type: "object",
    properties: { by: { anyOf: [kind("id"), kind("name")] }, id: text, name: text },
    required: ["by"],
    $defs: inputSchema.$defs,
  })
})

test.each([
  ["anthropic", "tools.1.custom.input_schema.properties: Property keys should match pattern"],
  ["openai", "Invalid 'tools[1].description': string too long."],
  ["openai", "Invalid schema for function 'm__odd': array schema missing items."],
  ["compat", "GenerateContentRequest.tools[0].function_declarations[1].parameters.properties[a].items: missing field."],
])("a server's tool that %s refuses is left out from then on, and one's own is not", async (service, message) => {
  const tools = (...names) => names.map((name) => ({ name, description: "", inputSchema: {} }))
  const script = (_, body) => (body.tools.length > 1 ? refusal(400, message) : { text: "Hi" })
  const { ends, notes, sent } = await withTools(service, tools("read", "m__odd"), script)
  expect([ends, notes, sent.map(({ length }) => length)]).toEqual([
    ["Success", "Success"],
    [expect.stringContaining("m__odd is left out")],
    [2, 1, 1],
  ])
  expect((await withTools(service, tools("read", "odd"), script)).ends).toEqual(["Failure", "Failure"])
})
