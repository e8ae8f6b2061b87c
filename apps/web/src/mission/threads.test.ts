import { expect, test } from "bun:test"
import { weave } from "./threads.js"

const call = (thread, id) => ({ thread, type: "tool.call", data: { id, name: id } })
const result = (thread, id) => ({ thread, type: "tool.result", data: { id, text: `${id} in ${thread}` } })
const opens = (thread, callId, child) => ({ thread, type: "dispatch.open", data: { callId, thread: child } })

const shapeOf = ({ steps }) =>
  steps.map(({ event, result, threads }) => [result?.text ?? event.type, ...threads.map(shapeOf)])

test("threads that interleave nest under their own calls, once, though a resume enters a call again", () => {
  const events = [
    ...[call("main", "a"), call("main", "b"), opens("main", "a", "A"), opens("main", "b", "B")],
    ...[call("A", "x"), call("B", "x"), opens("B", "x", "deep"), call("deep", "y")],
    ...[call("main", "b"), opens("main", "b", "B")],
    ...[result("deep", "y"), result("B", "x"), result("A", "x"), result("main", "a")],
  ]
  expect(shapeOf(weave(events))).toEqual([
    ["a in main", [["x in A"]]],
    ["tool.call", [["x in B", [["y in deep"]]]]],
  ])
})

test("a judge, and what began before the events at hand, are still shown", () => {
  expect(shapeOf(weave([result("A", "x"), result("main", "a"), call("judge-1", "r")]))).toEqual([
    ["thread.start", [["tool.result"]]],
    ["tool.result"],
    ["thread.start", [["tool.call"]]],
  ])
})
