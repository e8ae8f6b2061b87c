import { expect, test } from "bun:test"
import { extend, outlineOf } from "./outline.js"

const usage = { inputTokens: 10, outputTokens: 2, cachedTokens: 5, costUsd: 0.5 }
const reply = { type: "model.reply", data: { usage } }
const open = { type: "mission.open", data: { budget: { steps: 9 } } }

test("a long mission's outline is short, and carries on to exact totals", () => {
  const outline = outlineOf([open, ...Array(1001).fill(reply)], 3)
  expect([outline.budget, outline.events.length, outline.spending.length <= 120]).toEqual([{ steps: 9 }, 3, true])
  const { spending } = extend(outline, [{ type: "model.usage", data: { ...usage, steps: 4 } }])
  expect(spending.at(-1)).toEqual({
    steps: 1005,
    inputTokens: 10_020,
    outputTokens: 2004,
    cachedTokens: 5010,
    costUsd: 501,
  })
})

test("one unknown price makes the cost unknown, until a continue starts the budget afresh", () => {
  const events = [open, reply, { type: "model.reply", data: { usage: { ...usage, costUsd: null } } }, reply]
  expect(outlineOf(events, 1).spending.map(({ costUsd }) => costUsd)).toEqual([0.5, null, null])
  const continued = [...events, { type: "mission.command", data: { command: { type: "continue" } } }, reply]
  expect(outlineOf(continued, 1)).toMatchObject({ continued: true, spending: [{ ...usage, steps: 1 }] })
})
