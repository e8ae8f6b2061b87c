import { expect, test } from "bun:test"
import { ConfigProvider, Effect, Redacted } from "effect"
import { build, caller } from "../test/ask.js"
import { serveModel } from "../test/serve-model.js"
import { compat, defaultModelRef, modelFromRef } from "./index.js"

type Env = Record<string, string>

// These tests only build layers. None of them sends a request to the addresses it names.
const local = { THESEUS_BASE_URL: "http://127.0.0.1:8080/v1" }

test.each<[string, Env, object]>([
  ["anthropic/claude-haiku-4-5", { ANTHROPIC_API_KEY: "k" }, { priced: true, contextWindow: 200_000 }],
  ["anthropic/claude-unheard-of", { ANTHROPIC_API_KEY: "k", ANTHROPIC_BASE_URL: "" }, { priced: false }],
  ["openai/gpt-6.1-sol", { OPENAI_API_KEY: "k" }, { priced: true, contextWindow: 1_050_000 }],
  ["compat/claude-haiku-4-5", local, { priced: false }],
  ["ollama/gpt-oss-20b", {}, { priced: false }],
  ["ollama/hf.co/some/model:Q4", {}, { priced: false }],
  [
    "compat/anthropic/claude-sonnet-4.5",
    { THESEUS_BASE_URL: "https://openrouter.ai/api/v1" },
    { priced: true, contextWindow: 1_000_000 },
  ],
])("%s with %j is %j", async (ref, env, facts) => {
  const { generate: _, ...provider } = await Effect.runPromise(build(modelFromRef(ref), env))
  expect<object>(provider).toStrictEqual({ model: ref, ...facts })
})

test.each<[string, Env, RegExp]>([
  ["sonnet", {}, /"sonnet" names no known provider.*anthropic\/ID, openai\/ID, compat\/ID, ollama\/ID/],
  ["constructor/x", {}, /no known provider/],
  ["openai/", {}, /no id.*openai\/ID/],
  ["anthropic/m", { ANTHROPIC_API_KEY_FILE: "x" }, /needs an API key. Set ANTHROPIC_API_KEY/],
  ["openai/m", { OPENAI_API_KEY: " " }, /needs an API key. Set OPENAI_API_KEY/],
  ["openai/m", { OPENAI_API_KEY: "secret\nsecret" }, /OPENAI_API_KEY holds a line break/],
  ["compat/m", {}, /needs the address.*Set THESEUS_BASE_URL/],
  ["compat/m", { THESEUS_BASE_URL: "secret" }, /not an http or https URL. Set THESEUS_BASE_URL/],
  ["ollama/m", { THESEUS_BASE_URL: "localhost:11434" }, /not an http or https URL/],
  ["compat/m", { THESEUS_BASE_URL: "http://me:secret@127.0.0.1/v1" }, /holds a login.*THESEUS_API_KEY/],
])("%s with %j names the cause and the remedy", async (ref, env, words) => {
  const { _tag, message } = await Effect.runPromise(Effect.flip(build(modelFromRef(ref), env)))
  expect(_tag).toBe("ModelConfigError")
  expect(message).toMatch(words)
  expect(message).not.toContain("secret")
})

test.each<[Env, string | undefined]>([
  [{ ANTHROPIC_API_KEY: "k", OPENAI_API_KEY: "k" }, "anthropic/claude-sonnet-5-5"],
  [{ ANTHROPIC_API_KEY: "", OPENAI_API_KEY: "k" }, "openai/gpt-6.1-sol"],
  [local, undefined],
])("the default model with %j is %p", (env, ref) => {
  expect(Effect.runSync(Effect.provide(defaultModelRef, ConfigProvider.layer(ConfigProvider.fromEnv({ env }))))).toBe(
    ref,
  )
})

test("building a layer sends nothing, and options beat variables", async () => {
  using server = serveModel("compat", () => ({ text: "Hi" }))
  const provider = await Effect.runPromise(build(compat({ model: "m", contextWindow: 4096 }), server.env))
  expect([provider.contextWindow, server.requests.length]).toEqual([4096, 0])

  const env = { THESEUS_BASE_URL: `${server.url}/wrong`, THESEUS_API_KEY: "wrong" }
  const options = { baseUrl: `${server.url}/`, apiKey: Redacted.make(server.key), maxOutputTokens: 7 }
  expect((await caller({ ref: server.ref, env }, options).reply()).text).toBe("Hi")
  expect(server.requests[0]?.body).toMatchObject({ max_tokens: 7 })
})
