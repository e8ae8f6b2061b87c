import { expect, test } from "bun:test"
import { write } from "../../../../test/world.js"
import { adds, fixed, oneFile, runOn, sums, testFile } from "../../../harness/test/sums.js"
import { excusedBy } from "./known-failing.js"

const failing = ["m > TestA", "m > TestA/x", "m > TestA/y", "m > TestAb", "a.py::test_p[1]", "a.py::test_p[2]"]

test.each([
  ["TestA/x", ["m > TestA", "m > TestA/x"]],
  ["TestA", ["m > TestA", "m > TestA/x", "m > TestA/y"]],
  ["test_p", ["a.py::test_p[1]", "a.py::test_p[2]"]],
  ["test_p[2]", ["a.py::test_p[2]"]],
  ["Ab", []],
])("%s excuses %p", (name, excused) => {
  expect(excusedBy(name, failing)).toEqual(excused)
})

const nested = `await t.test("offline", () => assert(0)).then(() => t.test("zero", () => assert(lib.add(0, 0) === 0))) ?? true`
const repo = sums({ "test/add.test.js": testFile({ ...adds, parent: nested }) })
const request = { check: oneFile, "known-failing": ["offline", "no such test"] }

test("a failing subtest is excused with its parent", async () => {
  const { ends, said } = await runOn(repo, [write("add.js", fixed)], request)
  expect(ends).toBe("done/checked")
  expect(said).toContain('"no such test" names no test that fails on the base')
})

test("nothing else may fail, not even its sibling", async () => {
  const { ends, criteria } = await runOn(repo, [write("add.js", "exports.add = () => 5")], request)
  expect(ends).toBe("failed/criteria")
  expect(criteria[0].detail).toStartWith("3 of 4 tests failed: parent > zero.")
})

const other = testFile({ keeps: "lib.add(1, 0) === 1" })
const scripts = { pretest: "test -f add.js", test: `${oneFile} && cd test && node other.js` }
const chained = sums({
  "test/add.test.js": testFile({ ...adds, offline: "false" }),
  "test/other.js": other,
  "package.json": JSON.stringify({ scripts }),
  "all.sh": `set -e\n${oneFile}\nnode test/other.js\n`,
})
const breaksOther = "exports.add = () => 5"

test.each([
  [scripts.test, fixed, "done/checked", ""],
  [scripts.test, breaksOther, "failed/criteria", "failed: keeps"],
  ["npm test", fixed, "done/checked", ""],
  ["npm test", breaksOther, "failed/criteria", "failed: keeps"],
  [`${oneFile} && grep -q mended add.js`, fixed, "failed/criteria", "`grep -q mended add.js`"],
  ["sh all.sh", fixed, "unverified/evidence", "before `node test/other.js`"],
])("`%s` goes on past a known failure, or says what did not run: %#", async (check, work, expected, says) => {
  const { ends, said, criteria } = await runOn(chained, [write("add.js", work)], { check, "known-failing": "offline" })
  expect([ends, said + criteria[0].detail]).toEqual([expected, expect.stringContaining(says)])
})
