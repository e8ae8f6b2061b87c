import { expect, test } from "bun:test"
import { Effect } from "effect"
import { calls, tool, world } from "../../test/world.js"
import { ModelOverflow, withContextLimit } from "../index.js"

const size = ({ system, messages }) => system.length + JSON.stringify(messages).length

/** A mission of `steps` replies, each of which calls `dump` for `bytes` of distinct output. */
const long = ({ steps = 30, bytes = 3000, limit = {}, reply = () => calls("dump"), tools = [] }) => {
  let dumps = 0
  const dump = tool("dump", () => `${dumps++} `.repeat(bytes).slice(0, bytes))
  const script = (turn, request) => (turn < steps ? reply(turn, request) : { text: "Read." })
  const w = world(script, { tools: [dump, ...tools], budget: { steps: 1000 } })
  const mission = { ...w.mission, dispatch: withContextLimit(w.mission.dispatch, limit) }
  return Object.assign(w, { go: () => w.run(mission) })
}

test("a prompt that fits is sent as it is", async () => {
  const w = long({ limit: { tokens: 100_000 } })
  await w.go()
  expect(w.said("tool").map(({ length }) => length)).toEqual(Array(30).fill(3000))
})

test("old steps go when masking is not enough; the goal, steers and kept tools stay, and the Capsule has it all", async () => {
  const note = tool("note", async () => {
    await w.send({ type: "steer", text: "Mind the gap." })
    return "n".repeat(500)
  })
  const reply = (turn) => calls(turn === 2 ? "note" : "dump")
  const w = long({ steps: 150, limit: { tokens: 4000, keep: ["note"] }, reply, tools: [note] })
  await w.go()
  expect(Math.max(...w.requests.map(size))).toBeLessThan(4000 * 3.5)
  expect(w.said("user")).toEqual([
    expect.stringMatching(/^Bring the total to 1.*- total is 1$/s),
    "Mind the gap.",
    expect.stringContaining("earliest steps are left out"),
  ])
  expect(w.said("tool")).toContain("n".repeat(500))
  expect(w.said("tool").at(-1)).toHaveLength(3000)
  expect((await w.events()).filter(({ data }) => data.text?.length === 3000)).toHaveLength(149)
})

test("a resumed mission sends what an unbroken one would have, so the cache still hits", async () => {
  const unbroken = long({ limit: { tokens: 8000 } })
  await unbroken.go()
  const reply = async (turn) => {
    if (turn % 7 === 6) await broken.send({ type: "pause" })
    return calls("dump")
  }
  const broken = long({ limit: { tokens: 8000 }, reply })
  let runs = 1
  while ((await broken.go()).status === "waiting") runs++
  expect(runs).toBe(5)
  expect(broken.requests.map(({ messages }) => messages)).toEqual(unbroken.requests.map(({ messages }) => messages))
})

test("one step's output that is too much by itself loses its middle", async () => {
  const w = long({ steps: 1, bytes: 30_000, limit: { tokens: 8000 }, reply: () => calls("dump", "dump", "dump") })
  await w.go()
  expect(size(w.requests.at(-1))).toBeLessThan(8000 * 3.5)
  expect(w.said("tool")).toEqual([0, 1, 2].map((n) => expect.stringMatching(`^${n} .*\n.*middle is left out.*\n`)))
})

test("text that is dense in tokens is trimmed by the service's own count", async () => {
  const tokens = (request) => Math.ceil(size(request) / 1.5)
  const reply = (_, request) => ({ ...calls("dump"), usage: { inputTokens: tokens(request) } })
  const w = long({ steps: 60, limit: { tokens: 32_000 }, reply })
  await w.go()
  expect(Math.max(...w.requests.map(tokens))).toBeWithin(16_000, 32_000)
})

const tooLong = Effect.fail(new ModelOverflow({ message: "The prompt is too long." }))

test("a window that only the service knows is learned from its refusals", async () => {
  const w = long({ steps: 60, reply: (_, request) => (size(request) > 40_000 ? tooLong : calls("dump")) })
  expect((await w.go()).usage.steps).toBe(61)
  expect(w.requests).toHaveLength(62)
  expect(w.said("user")[0]).toContain("total is 1")
})

test("a service that refuses every size is asked a bounded number of times", async () => {
  const w = long({ reply: (turn) => (turn < 20 ? calls("dump") : tooLong) })
  expect((await w.go()).reason).toEqual({ kind: "model", message: "The prompt is too long." })
  expect(w.requests.length - 20).toBeWithin(2, 6)
})

test("a call's own input is cut too, in the prompt and not for the tool", async () => {
  const reply = () => ({ calls: [{ name: "dump", input: { content: "c".repeat(40_000) } }] })
  const w = long({ steps: 1, limit: { tokens: 8000 }, reply })
  await w.go()
  expect(size(w.requests.at(-1))).toBeWithin(8000, 8000 * 3.5)
  expect((await w.events()).find(({ type }) => type === "tool.call").data.input.content).toHaveLength(40_000)
})

test("a window too small for the goal and the tools ends the mission before any request", async () => {
  const w = long({ limit: { tokens: 32 } })
  expect((await w.go()).reason).toEqual({ kind: "budget", message: expect.stringContaining("context window is 32") })
  expect(w.requests).toEqual([])
})
