import { describe, expect, test } from "bun:test"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { toolchainsWith } from "../toolchains.js"
import { failuresOf, withoutPasses } from "./failures.js"
import { linesOf, readReportFiles, readTests, runnerEnvironment } from "./read-tests.js"
import type { TestReport } from "./runner.js"

/** The real runners' output, kept by `RECORD=1 bun test ./apps/e2e/runners`, where the reports are written out. */
const folder = join(import.meta.dir, "recorded")
const recorded = readdirSync(folder).flatMap((file) =>
  Object.entries<{ output: Array<string>; report: TestReport | null }>(
    JSON.parse(readFileSync(join(folder, file), "utf8")),
  ).map(([name, { output, report }]) => ({ name: `${file}: ${name}`, output: output.join("\n"), report })),
)
const { runners } = toolchainsWith([])

const read = (output) => Effect.runPromise(readTests(runners, output))

describe("recorded output", () => {
  for (const { name, output, report } of recorded)
    test(name, async () => expect(await read(output)).toEqual(report ?? undefined))
})

test("the runs of different runners in one output add up", async () => {
  const reports = recorded.flatMap(({ report }) => report ?? [])
  const all = await read(recorded.flatMap(({ output, report }) => (report ? [output] : [])).join("\n"))
  expect(all?.passed).toBe(reports.reduce((total, { passed }) => total + passed, 0))
  expect(all?.failed).toBe(reports.reduce((total, { failed }) => total + failed, 0))
})

test.each([
  ["nothing", ""],
  ["a compiler", "src/a.ts(1,1): error TS2304: Cannot find name 'x'.\n"],
  ["a script's own words", "PASS\nOK\nok\nFAIL\nTests: all good\nrunning 3 tests\n3 passed\n✔ done (1.5ms)\n"],
  ["a range of numbers", "1..5\n"],
  ["the tail of TAP", "ok 899 equal\n\n1..900\n# tests 900\n"],
  ["mocha", "\n  suite\n    ✔ adds (52ms)\n\n  1 passing (60ms)\n"],
  ["a failed cargo build", "error: could not compile `m` (lib) due to 1 previous error\n"],
])("%s gives no report", async (_, output) => {
  expect(await read(output)).toBeUndefined()
})

test("of a flood of lines, the two ends are read", () => {
  const lines = linesOf(`first${"\n".repeat(2_000_000)}last`)
  expect([lines[0], lines.length, lines.at(-1)]).toEqual(["first", 500_000, "last"])
})

test("the environment adds to what is inherited, and leaves colour and CI alone", () => {
  expect(
    runnerEnvironment(
      runners,
      { GOFLAGS: "-mod=mod", PYTEST_ADDOPTS: "-x", CLAUDECODE: "1" },
      { folder: "/r", programs: [], has: () => false },
    ),
  ).toEqual({
    GOFLAGS: "-mod=mod -test.v",
    PYTEST_ADDOPTS: "-x -v -rfEp",
    AGENT: "0",
  })
})

test.each([
  [
    "bats",
    "1..3\nok 1 a\nnot ok 2 b\n# (in test file)\nok 3 c # skip",
    { passedNames: ["a"], failedNames: ["b"], skippedNames: ["c"], broken: [] },
  ],
  [
    "tape",
    "TAP version 13\n# sums\nok 1 equal\nnot ok 2 got 4\n\n1..2",
    { passedNames: ["sums"], failedNames: ["sums"] },
  ],
  ["two programs", "ok 1 - a\n1..1\nok 1 - b\n1..1\n1..1\nok 1", { passedNames: ["a", "b", "test 1"], broken: [] }],
  [
    "subtests",
    "TAP version 14\n# Subtest: a\n    not ok 1 - b\n    1..1\nnot ok 1 - a\n1..1",
    { failedNames: ["a > b"], broken: [] },
  ],
  ["an early exit", "1..3\nok 1 a", { passed: 1, broken: [expect.stringContaining("ended before")] }],
  ["no plan", "TAP version 13\nok 1 a", { broken: [expect.stringContaining("ended before")] }],
])("TAP: %s", async (_, output, report) => expect(await read(output)).toMatchObject(report))

const suite = (cases) =>
  `\uFEFF<?xml version="1.0"?>\r\n<testsuites><testsuite name="s">${cases}</testsuite></testsuites>`

test.each([
  [
    "each outcome",
    suite(
      '<testcase classname="A" name="a &amp; b"/><testcase name="c"><failure/></testcase><testcase name="d"><error/><skipped/></testcase><testcase name="e"><skipped/></testcase><testcase name="f" status="notrun"/>',
    ),
    { passedNames: ["A > a & b"], failedNames: ["c", "d"], skippedNames: ["e", "f"], broken: [] },
  ],
  ["a retry that passed", suite('<testcase name="a"><flakyFailure/></testcase>'), { passed: 1, failed: 0 }],
  [
    "colour in the output",
    suite('<testcase name="a"><system-out>\x1b[0m &#27; &#x1b;</system-out></testcase>'),
    { passed: 1, broken: [] },
  ],
  [
    "a report that was cut off",
    suite('<testcase name="a"/>').slice(0, -9),
    { broken: ["r.xml is not a whole report"] },
  ],
  ["an empty file", "", { broken: ["r.xml is not a whole report"] }],
])("JUnit XML: %s", async (_, text, report) => {
  expect(await Effect.runPromise(readReportFiles([["r.xml", text]]))).toMatchObject(report)
})

test.each(["(17.168s)", "(17.168 s)", "(5.1 s, 42 MB heap size)"])(
  "jest's %s is no part of a test's name",
  async (took) => {
    const output = `FAIL a.test.js ${took}\n  ✓ adds (3ms)\n  ✕ takes (3 ms)\n\n  ● takes\n\nTests:       1 failed, 1 passed, 2 total\n`
    expect(await read(output)).toMatchObject({ passedNames: ["a.test.js > adds"], failedNames: ["a.test.js > takes"] })
  },
)

test.each([
  ["bun", /Expected: 2/],
  ["jest", /Expected: 2/],
  ["vitest", /expected 1 to be 2/],
  ["node", /ok 1 - no/],
])("each failing test of %s gets its own output", async (runner, words) => {
  const { output, report } = recorded.find(({ name, report }) => name.startsWith(runner) && report?.failed === 2)
  const failures = await Effect.runPromise(failuresOf(report, output))
  expect(failures.map(({ output }) => words.test(output))).toEqual([true, false])
})

test("pytest's failure runs on through its frames, and through whatever of them looks like a heading", async () => {
  const deep = [
    "    def test_deep():\n>       parse()\n\ntest_a.py:10:\n_ _ _ _ _ _ _ _\n",
    '    def parse():\n        """Steps\n        =====\n        1) read\n        """\n>       raise ValueError("too long")',
    "E       ValueError: too long\n---- Captured log call ----\nERROR    root:test_a.py:7 no digits",
  ].join("\n")
  const output = [
    `==== FAILURES ====\n____ test_deep ____\n\n${deep}\n____ test_flat ____\n\nE       assert 1 == 2`,
    "==== short test summary info ====\nFAILED test_a.py::test_deep\nFAILED test_a.py::test_flat",
    "==== 2 failed in 0.02s ====\n",
  ].join("\n")
  expect(await Effect.runPromise(failuresOf(await read(output), output))).toEqual([
    { test: "test_a.py::test_deep", output: deep },
    { test: "test_a.py::test_flat", output: "E       assert 1 == 2" },
  ])
})

test("totals that a pytest test printed are part of its failure", async () => {
  const own = "E   assert 0\n---- Captured stdout call ----\n3 passed, 1 failed in 0.5s\nthe clue"
  const output = `____ test_a ____\n${own}\n==== short test summary info ====\n1 failed in 0.06s\n`
  expect(await Effect.runPromise(failuresOf({ failedNames: ["a.py::test_a"] }, output))).toEqual([
    { test: "a.py::test_a", output: own },
  ])
})

test.each(["2 passed", "2 skipped", "1 xfailed"])(
  "a runner that follows a quiet pytest's %s has its own failures",
  async (totals) => {
    const output = `____ coverage ____\nTOTAL 9\n${totals} in 0.02s\nnot ok 1 - b\n  got 1\n`
    expect(await Effect.runPromise(failuresOf({ failedNames: ["b"] }, output))).toEqual([
      { test: "b", output: "  got 1" },
    ])
  },
)

test("Go's log keeps no word of a test that passed", () => {
  const failed = "=== RUN   TestB\n--- a/file\n    b_test.go:4: got 1\n--- FAIL: TestB (0.00s)\nFAIL"
  const passed = "=== RUN   TestA\n=== PAUSE TestA\n=== CONT  TestA\n--- PASS: TestA (0.00s)"
  expect(withoutPasses(`${passed}\n${failed}`)).toBe(failed)
})

test("a report file gives a failure's output where the log has none", async () => {
  const xml = suite(
    '<testcase name="a"><failure message="1 is not 2"><![CDATA[at A.java:3]]></failure><system-out>x</system-out></testcase>',
  )
  expect(await Effect.runPromise(failuresOf({ failedNames: ["a"] }, "BUILD FAILED", [xml]))).toEqual([
    { test: "a", output: "1 is not 2\nat A.java:3" },
  ])
})

test("tape's failures are found under their test's comment, and the log loses all that passed", async () => {
  const output = [
    "TAP version 13\n# adds\nok 1 should be equal\n# takes\nok 2 should be equal\nnot ok 3 should be equal",
    "  ---\n    expected: 1\n    stack: |-\n      at Test.assert (node_modules/tape/lib/test.js:4:5)\n      at test/a.js:9:7\n  ...",
    "# halves\nok 4 should be equal\n\n1..4\n",
  ].join("\n")
  expect(await Effect.runPromise(failuresOf(await read(output), output))).toEqual([
    {
      test: "takes",
      output: "not ok 3 should be equal\n  ---\n    expected: 1\n    stack: |-\n      at test/a.js:9:7\n  ...",
    },
  ])
  expect(withoutPasses(output)).not.toMatch(/adds|halves|^ok/m)
})
