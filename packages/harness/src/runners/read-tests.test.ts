import { describe, expect, test } from "bun:test"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { languages } from "../languages/index.js"
import { linesOf, readTests, runnerEnvironment } from "./read-tests.js"
import type { TestReport } from "./runner.js"

/** The real runners' output, kept by `RECORD=1 bun test ./apps/e2e/runners`, where the reports are written out. */
const folder = join(import.meta.dir, "recorded")
const recorded = readdirSync(folder).flatMap((file) =>
  Object.entries<{ output: Array<string>; report: TestReport | null }>(
    JSON.parse(readFileSync(join(folder, file), "utf8")),
  ).map(([name, { output, report }]) => ({ name: `${file}: ${name}`, output: output.join("\n"), report })),
)
const runners = languages.flatMap((language) => language.runners ?? [])

describe("recorded output", () => {
  for (const { name, output, report } of recorded) {
    test(name, () => {
      expect(readTests(output)).toEqual(report ?? undefined)
      expect(runners.filter((runner) => runner.read(linesOf(output))).length).toBeLessThanOrEqual(1)
    })
  }
})

test("the runs of different runners in one output add up", () => {
  const reports = recorded.flatMap(({ report }) => report ?? [])
  const all = readTests(recorded.flatMap(({ output, report }) => (report ? [output] : [])).join("\n"))
  expect(all?.passed).toBe(reports.reduce((total, { passed }) => total + passed, 0))
  expect(all?.failed).toBe(reports.reduce((total, { failed }) => total + failed, 0))
})

test.each([
  ["nothing", ""],
  ["a compiler", "src/a.ts(1,1): error TS2304: Cannot find name 'x'.\n"],
  ["a script's own words", "PASS\nOK\nok\nFAIL\nTests: all good\nrunning 3 tests\n3 passed\n✔ done (1.5ms)\n"],
  ["another program's TAP", "TAP version 13\n# Subtest: a\nok 1 - a\n1..1\n# tests 1\n# pass  1\n"],
  ["mocha", "\n  suite\n    ✔ adds (52ms)\n\n  1 passing (60ms)\n"],
  ["a failed cargo build", "error: could not compile `m` (lib) due to 1 previous error\n"],
])("%s gives no report", (_, output) => {
  expect(readTests(output)).toBeUndefined()
})

test("of a flood of lines, the two ends are read", () => {
  const lines = linesOf(`first${"\n".repeat(2_000_000)}last`)
  expect([lines[0], lines.length, lines.at(-1)]).toEqual(["first", 500_000, "last"])
})

test("the environment adds to what is inherited, and leaves colour and CI alone", () => {
  expect(runnerEnvironment({ GOFLAGS: "-mod=mod", PYTEST_ADDOPTS: "-x", CLAUDECODE: "1" })).toEqual({
    GOFLAGS: "-mod=mod -test.v",
    PYTEST_ADDOPTS: "-x -v -rfEp",
    AGENT: "0",
  })
})
