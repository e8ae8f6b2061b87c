import { expect, test } from "bun:test"
import { narrowed } from "../../../packages/toolchains/src/unlisted.js"
import { scratch } from "../../../test/scratch.js"
import { runTests } from "./real-runner.js"

const jestLike = (head) =>
  `${head}\ndescribe("sums", () => {\n  it("passes", () => {})\n  it("it's (not) 1+1", () => { throw new Error("x") })\n})\n`
const python =
  "import unittest\nclass Sums(unittest.TestCase):\n  def test_passes(self): pass\n  def test_fails(self): self.fail()\n"

test.each([
  ["python3 -m pytest -q", { "test_a.py": python }],
  ["python3 -m unittest", { "test_a.py": python }],
  [
    "go test ./...",
    {
      "go.mod": "module m\n",
      "a_test.go":
        'package m\nimport "testing"\nfunc TestFailsNot(t *testing.T) {}\nfunc TestFails(t *testing.T) { t.Fail() }\n',
    },
  ],
  ["node --test", { "a.test.js": jestLike('const { describe, it } = require("node:test")') }],
  ["jest", { "package.json": "{}", "a.test.js": jestLike("") }],
  ["vitest run --globals", { "package.json": "{}", "a.test.js": jestLike("") }],
  ["bun test", { "a.test.js": jestLike("") }],
  ["true && mocha -R tap", { "test/a.js": jestLike("") }],
])("`%s` can be told to run a failing test by itself", async (command, files) => {
  const cwd = scratch(files)
  const { report: whole } = await runTests(cwd, command)
  expect(whole).toMatchObject({ passed: 1, failed: 1 })
  const { report, output } = await runTests(cwd, narrowed(command, whole.failedNames))
  expect(report, output).toMatchObject({ passed: 0, failedNames: whole.failedNames })
})
