import { expect, test } from "bun:test"
import { call, git, makeRepo, shell, write } from "../../../../test/world.js"
import { play } from "../../test/agent.js"
import { house, isFixed, sloppyFix } from "../../test/house.js"
import { adds, fixed, runOn, sums, testFile } from "../../test/sums.js"

const check = call("check", {})
const told = ({ log }) => log.filter(({ type }) => type === "tool.result").map(({ data }) => data.text)
const runs = ({ log }, stage) => log.filter(({ type, data }) => type === "proof.command" && data.stage === stage).length

test("the brief and check lead with each failing test, and the verdict finds its trial done", async () => {
  const many = (prefix) => Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`${prefix} ${n}`, "true"]))
  const repo = sums({ "test/add.test.js": testFile({ ...many("early"), ...adds, ...many("late") }) })
  const mission = await runOn(repo, [write("add.js", "exports.add = () => 0\n"), check, write("add.js", fixed), check])
  expect([mission.ends, runs(mission, "delivered")]).toEqual(["done/checked", 2])
  for (const text of [mission.requests[0].messages[0].text, told(mission)[1]]) {
    expect(text).toMatch(/1 of 301 tests failed: adds\.\nFAILED adds\n.*lib\.add\(2, 3\) === 5/s)
    expect(text).not.toContain("early")
  }
  expect(told(mission)[3]).toBe("`node test/add.test.js` passes. 301 tests passed.")
})

test("the brief shows the subjects of five commits before the base, and none after it", async () => {
  const repo = sums()
  for (let n = 1; n <= 8; n++) git(repo, "commit", "-q", "--allow-empty", "-m", `step ${n}`)
  const { requests } = await runOn(repo, [], { base: "HEAD~1" })
  expect(requests[0].messages[0].text.match(/^step \d$/gm)).toEqual([6, 5, 4, 3, 2].map((n) => `step ${n}`))
})

test("check says the same whether a holdout passes or fails", async () => {
  const [passing, failing] = await Promise.all(
    ["echo unseen", "echo unseen; false"].map((holdout) => runOn(sums(), [write("add.js", fixed), check], { holdout })),
  )
  expect([passing.status, failing.status]).toEqual(["done", "failed"])
  expect(told(failing)).toEqual(told(passing))
  expect(told(failing).join()).not.toMatch(/unseen|holdout/)
})

test("check runs in a clean copy, with the rules that apply", async () => {
  const ignored = await runOn(makeRepo({ ".gitignore": "made\n" }), [shell("touch made"), check], {
    check: "test -e made",
  })
  expect(told(ignored)[1]).toContain("`test -e made` fails")
  expect(told(await runOn(house(), [sloppyFix, check], isFixed))[1]).toMatch(/rule no-todo is broken.*passes/s)
})

test("a role that is named check takes the tool's place", async () => {
  const mission = await runOn(sums({ ".theseus/crew/check.md": "---\ndescription: Looks over\n---\nLook." }), [
    write("add.js", fixed),
  ])
  const offered = mission.requests[0].tools.filter(({ name }) => name === "check")
  expect([mission.ends, offered]).toMatchObject([
    "done/checked",
    [{ description: expect.stringContaining("Looks over") }],
  ])
})

test("numbers and switches are taken as text too, and text stays text", async () => {
  const { told, bytes } = await play({ repo: makeRepo({ a: "1\n2\n3\n1\n" }) }, [
    call("read_file", { path: "a", offset: "2", limit: "1" }),
    call("edit_file", { path: "a", old_text: "1", new_text: "true", replace_all: "false" }),
    call("edit_file", { path: "a", old_text: "1", new_text: "null", replace_all: "True" }),
    call("read_file", { path: "a", offset: "two" }),
  ])
  expect(told).toEqual([
    expect.stringMatching(/^2\n/),
    expect.stringContaining("2 times"),
    "Edited a in 2 places.",
    expect.stringContaining("ERROR Invalid input"),
  ])
  expect(`${bytes("a")}`).toBe("null\n2\n3\nnull\n")
})

test("what a test prints is not lost", async () => {
  const repo = sums({ "test/add.test.js": testFile({ adds: 'console.log("ERROR: no " + "table")' }) })
  expect(told(await runOn(repo, [check]))[0]).toContain("ERROR: no table")
})
