import { describe, expect, test } from "bun:test"
import type { Reply } from "theseus-missions"
import type { Message } from "../../core/src/llm-provider.js"
import { answered, caller, user } from "../test/ask.js"
import { serveModel, services } from "../test/serve-model.js"
import { toTurns } from "./history.js"

const usage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: null }
const reply = (fields: Partial<Reply>): Reply => ({
  model: "other/m",
  text: "",
  calls: [],
  stop: "end",
  usage,
  ...fields,
})
const call = (id: string, name = "read") => ({ id, name, input: {} })

const awkward = (model: string): Array<Message> => [
  user("Go"),
  user(" "),
  ...answered(reply({ model })),
  user("You said nothing. Half an emoji: \ud83d, and its escape: \\ud83d"),
  ...answered(reply({ model, text: "\n", calls: [call("functions.read:0"), call("functions_read_0")] }), ""),
  user("A steer"),
  user("Another"),
  ...answered(reply({ model, calls: [call("x".repeat(200), "fs.read<|end|>"), call("call00003", "")] }), " \n"),
  ...answered(reply({ model, calls: [{ ...call("call_0", "n".repeat(99)), malformed: '{"a":' }] })),
  ...answered(reply({ model, calls: [{ ...call("call_0"), input: [1] }], opaque: { from: "elsewhere" } })),
]

describe.each([...services])("%s", (service) => {
  test.each(["itself", "another provider"])("accepts an awkward history written by %s", async (author) => {
    using server = serveModel(service, (turn) => ({ text: `turn ${turn}` }))
    const history = awkward(author === "itself" ? server.ref : "other/m")
    expect((await caller(server).reply(history)).text).toBe("turn 5")
    expect(JSON.stringify(server.requests[0]?.body)).toContain("emoji: \ufffd, and its escape: \\\\ud83d")
  })

  const thoughtful = () =>
    serveModel(service, () => ({
      thinking: "Plan.",
      text: "Looking.",
      calls: [{ name: "read", input: { path: "a.ts" } }],
    }))
  const marker = { anthropic: "signature", openai: 'encrypted_content":', compat: "thought_signature" }[service]

  test("sends reasoning back after a resume, though the call's id was rewritten", async () => {
    using server = thoughtful()
    const first = await caller(server).reply()
    expect(JSON.stringify(first.opaque)).not.toMatch(/call_0_0|a\.ts|Looking/)

    await caller(server).reply([
      user("Go"),
      ...answered({ ...first, calls: first.calls.map((c) => ({ ...c, id: "new" })) }),
    ])
    expect(server.requests.map(({ refused }) => refused)).toEqual([undefined, undefined])
    expect(JSON.stringify(server.requests[1]?.body)).toContain(marker)
  })

  test.each<[string, Partial<Reply>]>([
    ["the model changes", { model: `${service}/older` }],
    ["a step removed its calls", { calls: [] }],
    ["a step lengthened its text", { text: "Looking at length." }],
  ])("drops reasoning whole when %s", async (_, edit) => {
    using server = thoughtful()
    const edited = { ...(await caller(server).reply()), ...edit }
    await caller(server).reply([user("Go"), ...answered(edited), user("On")])
    const sent = JSON.stringify(server.requests[1]?.body)
    expect(sent).toContain(edited.text)
    expect(sent).not.toMatch(new RegExp(`${marker}|Plan|redacted|phase|fc_`))
  })

  test("a reply of reasoning alone is empty, and can be followed", async () => {
    using server = serveModel(service, (turn) => (turn === 0 ? { thinking: "Hm.", text: " " } : { text: "Done." }))
    const first = await caller(server).reply()
    expect([first.text, first.calls, first.opaque]).toEqual(["", [], undefined])
    expect((await caller(server).reply([user("Go"), ...answered(first), user("Go on")])).text).toBe("Done.")
  })
})

test("a longer history leaves earlier turns as they were, so the cache holds", () => {
  const history = awkward("other/m")
  const before = toTurns(history.slice(0, -2), "compat/m", /./)
  expect(toTurns(history, "compat/m", /./).slice(0, before.length)).toEqual(before)
})

test("ids from another model become nine letters and digits, and results follow them", () => {
  expect(toTurns(answered(reply({ calls: [call("toolu_1")] })), "compat/m", /./)).toMatchObject([
    { parts: [{ call: { id: "call00000" } }] },
    { callId: "call00000" },
  ])
})
