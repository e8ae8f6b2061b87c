import { expect, test } from "bun:test"
import { calls, tool, world } from "../../test/world.js"
import { withRepeatLimit } from "../index.js"

const limited = (script, execute = () => "nothing new") => {
  const w = world(script, { tools: [tool("look", execute)], budget: { steps: 20 } })
  const mission = { ...w.mission, dispatch: withRepeatLimit(w.mission.dispatch) }
  return Object.assign(w, { go: () => w.run(mission) })
}
const warnings = (request) => request.messages.filter(({ text }) => text?.includes("same call")).length

test("an agent that repeats itself is told after three times, and stopped after six", async () => {
  const w = limited(() => calls("look"))
  expect(await w.go()).toMatchObject({ status: "failed", reason: { kind: "blocked" }, usage: { steps: 6 } })
  expect(w.requests.map(warnings)).toEqual([0, 0, 0, 1, 1, 1])
})

test("the count carries across resumes, and starts again when a person steps in", async () => {
  const w = limited(
    () => calls("look"),
    async () => void (await w.send({ type: "pause" })),
  )
  const toEnd = async () => {
    while ((await w.go()).status === "waiting");
    return (await w.read()).usage.steps
  }
  expect(await toEnd()).toBe(6)
  await w.send({ type: "continue", text: "Keep looking." })
  expect(await toEnd()).toBe(12)
})

test("the same call with a changing result is progress", async () => {
  let polls = 0
  const w = limited(
    () => calls("look"),
    () => polls++,
  )
  expect((await w.go()).reason.kind).toBe("budget")
  expect(warnings(w.requests.at(-1))).toBe(0)
})

test("an agent that heeds the warning goes on", async () => {
  const w = limited((turn) => (turn < 5 ? calls("look") : turn === 5 ? calls("add") : { text: "Added." }))
  expect((await w.go()).status).toBe("done")
})
