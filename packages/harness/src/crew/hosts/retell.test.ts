import { expect, test } from "bun:test"
import { retellEnd } from "./retell.js"

const user = (text) => ({ role: "user", text })
const answer = { role: "assistant", reply: { text: "Done.", calls: [] } }
const made = (id, text = `${id} ran`) => [
  { role: "assistant", reply: { text: "", calls: [{ id, name: id, input: {} }] } },
  { role: "tool", callId: id, text, isError: false },
]
const called = (told) => [...told.matchAll(/You called (\w+)/g)].map(([, name]) => name)

test("a host that is restarted is told of its last ten calls, the last in full, and then the news", () => {
  const long = "x".repeat(5000)
  const told = retellEnd([user("Goal"), ...[..."abcdefghijkl"].flatMap((id) => made(id, id + long)), user("Steer")])
  expect(called(told).join("")).toBe("cdefghijkl")
  expect([told.includes(`k${long}`), told.includes(`l${long}`), told.includes("Steer")]).toEqual([false, true, true])
})

test("it is told of no call from before its last answer or restart", () => {
  expect(retellEnd([user("Goal"), ...made("a"), answer, user("Not done")])).toBe("Not done")
  expect(called(retellEnd([user("Goal"), ...made("a"), user("Steer"), ...made("b"), ...made("c")]))).toEqual(["b", "c"])
})
