import type { Runner } from "./runner.js"
import { countOf, emptyTally, readRuns, unnamedSkips } from "./tally.js"

const ending = /^( +Tests {2}(no tests|\d+ [a-z].* \(\d+\))$|No test files found, exiting with code \d)/

/** Vitest gives the full names of the tests that pass only under `--reporter=verbose`. */
export const vitest: Runner = {
  // c8 and nyc use the same words.
  coverageShortfall: /\bERROR: Coverage for \w+ \(.*\) does not meet .*threshold/,
  // Before version 2 it watches for changes for ever, even with no terminal, unless it is told this.
  environment: (_, { programs }): Record<string, string> => (programs.includes("vitest") ? { CI: "true" } : {}),
  read: (output) =>
    readRuns(output, ending, ({ lines, end }) => {
      if (end === undefined) return undefined
      const tally = emptyTally()
      const failed = new Set<string>()
      let section: string | undefined
      for (const line of lines) {
        section = /^⎯+ (Failed Suites|Failed Tests|Unhandled Errors) /.exec(line)?.[1] ?? section
        const [, mark, text = ""] = /^ (✓|FAIL ) (.*)$/.exec(line) ?? []
        if (mark === "✓") {
          const empty = /^(.*) \(0 test\)/.exec(text)?.[1]
          if (empty !== undefined) tally.hollow.push(empty)
          else if (text.includes(" > "))
            tally.passedNames.push(text.replace(/( \d+ms)?( \((retry|repeat) x\d+\))?$/, ""))
        } else if (mark && section === "Failed Suites") tally.broken.push(text.replace(/ \[ .* \]$/, ""))
        else if (mark && section === "Failed Tests") failed.add(text)
      }
      if (section === "Unhandled Errors") tally.broken.push("an error outside any test")
      const counts = {
        passed: countOf(end, "passed"),
        failed: countOf(end, "failed"),
        skippedNames: unnamedSkips(countOf(end, "skipped")),
      }
      if (countOf(lines.at(-1) ?? "", "failed") > counts.failed && tally.broken.length === 0)
        tally.broken.push("a test file")
      return { ...tally, ...counts, failedNames: [...failed] }
    }),
}
