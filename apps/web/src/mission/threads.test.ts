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

test("a judge, and a delegate that began before the events at hand, are still shown", () => {
  expect(shapeOf(weave([call("A", "x"), result("A", "x"), call("judge-1", "r")]))).toEqual([
    ["thread.start", [["x in A"]]],
    ["thread.start", [["tool.call"]]],
  ])
})

test("earlier events only add steps above those that are shown, though calls overlap", () => {
  const ids = ["a", "b", "c"]
  const events = [...ids.map((id) => call("main", id)), ...ids.map((id) => result("main", id)), call("main", "d")]
  const whole = shapeOf(weave(events))
  for (const from of events.keys()) {
    const shown = shapeOf(weave(events.slice(from)))
    expect(shown).toEqual(whole.slice(-shown.length))
  }
})
