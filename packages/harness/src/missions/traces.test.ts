import { expect, test } from "bun:test"
import { call, makeRepo, openMissions, scratchEnv, write } from "../../../../test/world.js"

/** Runs a mission against a collector, and gives what that received. */
const collect = async (script, variables) => {
  const posts = []
  const receive = async (request) => {
    posts.push({ path: new URL(request.url).pathname, headers: request.headers, body: await request.text() })
    return Response.json({})
  }
  using collector = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: receive })
  const missions = openMissions(script, scratchEnv({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url.origin, ...variables }))
  const repo = makeRepo({ "a.txt": "" })
  const mission = await missions.dispatch({ goal: "A SECRET goal", repo, check: "grep SECRET a.txt" })
  await missions[Symbol.asyncDispose]()
  return { mission, posts }
}

const quit = call("give_up", { reason: "A SECRET reason" })

test("spans follow the GenAI conventions, in one trace, with no text of the mission in them", async () => {
  const script = [{ ...write("a.txt", "SECRET"), usage: { inputTokens: 12, outputTokens: 3 } }, quit]
  const { mission, posts } = await collect(script, { OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" })
  const spans = posts.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans)
  const named = (name) => spans.find((span) => span.name === name)
  const attributes = (name) =>
    Object.fromEntries(named(name).attributes.map(({ key, value }) => [key, String(Object.values(value)[0])]))

  expect(new Set(spans.map(({ name }) => name))).toEqual(
    new Set(["invoke_agent theseus", "chat scripted", "execute_tool write_file", "execute_tool give_up", "check"]),
  )
  const root = named("invoke_agent theseus")
  expect(spans.filter(({ parentSpanId }) => parentSpanId !== root.spanId)).toEqual([root])
  expect(attributes(root.name)).toMatchObject({ "gen_ai.conversation.id": mission.id, "theseus.status": "failed" })
  expect(attributes("chat scripted")).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.usage.input_tokens": "12",
  })
  expect(attributes("execute_tool give_up")["error.type"]).toBe("DispatchStopped")
  expect(JSON.stringify(posts)).not.toContain("SECRET")
})

test("the protocol is protobuf unless told otherwise, and the headers are sent", async () => {
  const { posts } = await collect([quit], { OTEL_EXPORTER_OTLP_HEADERS: "x-team=blue" })
  const [{ path, headers, body }] = posts
  expect([path, headers.get("content-type"), headers.get("x-team")]).toEqual([
    "/v1/traces",
    "application/x-protobuf",
    "blue",
  ])
  expect(body).toContain("theseus")
})

test.each([
  { OTEL_SDK_DISABLED: "true" },
  { OTEL_EXPORTER_OTLP_ENDPOINT: "no url" },
  { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" },
])("with %j nothing is sent, and the mission runs", async (variables) => {
  const { mission, posts } = await collect([quit], variables)
  expect([mission.reason.kind, posts]).toEqual(["blocked", []])
})
