import { expect, test } from "bun:test"
import { call, opinion, shell, write } from "../../../../test/world.js"
import { fixed, runOn, sums } from "../../test/sums.js"

const repo = sums({ ".gitignore": "notes" })
const request = { check: [], judge: "It adds" }
const isJudge = ({ tools }) => !tools.some(({ name }) => name === "shell")
const playing = (worker, judge) => (turn, asked) =>
  isJudge(asked) ? (judge[turn] ?? judge.at(-1)) : (worker[turn] ?? { text: "Trust my account." })
const fix = [write("add.js", fixed)]
const look = call("read_file", { path: "add.js" })

test("the judge reads the commit with readonly tools, and nothing of the worker's account", async () => {
  const worker = [{ ...write("add.js", fixed), text: "My account." }, shell("echo account > notes")]
  const judge = [call("read_file", { path: "notes" }), write("add.js", ""), look, opinion(true)]
  const { ends, requests, said } = await runOn(repo, playing(worker, judge), request)
  expect(ends).toBe("done/judged")
  expect(said).toContain("an opinion and not a test")

  const last = requests.findLast(isJudge)
  expect(last.tools.map(({ name }) => name).toSorted()).toEqual(["glob", "grep", "read_file"])
  expect(last.messages.filter(({ role }) => role === "tool").map(({ isError }) => isError)).toEqual([true, true, false])
  expect(last.messages.at(-1).text).toContain("a + b")
  expect(JSON.stringify(last)).not.toContain("account")
})

test("a diff larger than the context window is cut to fit, and still judged", async () => {
  const large = [...fix, shell("seq 100000 106000 > numbers")]
  const small = { ...request, "context-tokens": 8000 }
  const { ends, requests } = await runOn(repo, playing(large, [look, opinion(true)]), small)
  expect(ends).toBe("done/judged")
  expect(requests.findLast(isJudge).messages[0].text).toContain("Read the files for the rest.")
})

test("where no file changed, the answer is what it judges", async () => {
  const { ends, requests } = await runOn(repo, playing([], [look, opinion(true)]), request)
  expect(ends).toBe("done/judged")
  expect(requests.at(-1).messages[0].text).toContain("Trust my account.")
})

test.each([
  ["is no opinion", [opinion(true)], "unverified/evidence", 2],
  ["is none after a call that failed", [call("read_file", { path: "lost" }), opinion(true)], "unverified/evidence", 3],
  [
    "is none when told once, whatever comes between",
    [opinion(true), { text: "Fine." }, opinion(true)],
    "unverified/evidence",
    3,
  ],
  ["stands once the judge has looked", [opinion(true), look, opinion(true)], "done/judged", 3],
  ["can be taken back", [opinion(true), look, opinion(false)], "failed/criteria", 3],
])("a pass on the worker's word alone %s", async (_, judge, expected, replies) => {
  const { ends, requests, said } = await runOn(repo, playing([], judge), { ...request, attempts: 1 })
  expect([ends, requests.filter(isJudge).length]).toEqual([expected, replies])
  expect(said.includes("without looking at the repository")).toBe(expected === "unverified/evidence")
})

test("an answer can be failed with no look", async () => {
  const { ends, requests } = await runOn(repo, playing([], [opinion(false)]), { ...request, attempts: 1 })
  expect([ends, requests.filter(isJudge).length]).toEqual(["failed/criteria", 1])
})

test("it cannot outvote a check, and is not even asked", async () => {
  const { ends, requests } = await runOn(repo, playing(fix, [opinion(true)]), { ...request, check: "false" })
  expect([ends, requests.filter(isJudge)]).toEqual(["failed/criteria", []])
})

test("it can fail work that passes, and the same work gets no second opinion", async () => {
  const asked = { ...request, check: "grep -F + add.js", attempts: 2 }
  const { ends, requests } = await runOn(repo, playing(fix, [opinion(false)]), asked)
  expect([ends, requests.filter(isJudge).length]).toEqual(["failed/criteria", 1])
  expect(requests.at(-1).messages.at(-1).text).toContain("Looked, and it is false.")
})

test("other work gets an opinion of its own", async () => {
  const worker = playing([write("add.js", "nearly"), { text: "Done." }, ...fix], [])
  const script = (turn, asked) =>
    isJudge(asked) ? opinion(!asked.messages[0].text.includes("nearly")) : worker(turn, asked)
  expect((await runOn(repo, script, { ...request, attempts: 2 })).ends).toBe("done/judged")
})

test.each([
  ["never answers in form", { text: "Fine by me." }],
  ["goes round in circles", call("glob", { pattern: "*" })],
])("a judge that %s leaves the work unverified, not failed", async (_, reply) => {
  const { ends, said } = await runOn(repo, playing(fix, [reply]), request)
  expect(ends).toBe("unverified/evidence")
  expect(said).toContain("The judge gave no opinion")
})
