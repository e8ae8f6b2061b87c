import type { Runner } from "./runner.js"
import { countOf, emptyTally, readRuns, unnamedSkips } from "./tally.js"

const ending =
  /^(Tests: +(\d+ \w+, )*\d+ total$|No tests found, exiting with code \d| {2}● {2}process\.exit called with)/

/** Jest names the tests that pass only under `--verbose`, or when it runs a single file. */
export const jest: Runner = {
  coverageShortfall: /\bJest: (".*" coverage threshold for .* not met|Coverage for .* does not meet .*threshold)/,
  read: (output) =>
    readRuns(output, ending, ({ lines, end }) => {
      if (end === undefined) return undefined
      const tally = emptyTally()
      if (end.includes("process.exit")) return { ...tally, broken: ["a call of process.exit"] }
      // A test is listed once for each of its errors, and again in the summary.
      const failed = new Set<string>()
      let file: string | undefined
      let suites: Array<string> | undefined
      for (const line of lines) {
        const heading = /^ ?(?:PASS|FAIL) +(?:\.\/)?(\S.*)$/.exec(line)?.[1]
        const failure = /^ {2}● (\S.*)$/.exec(line)?.[1]
        const [, indent, text = ""] = /^( {2,})(\S.*)$/.exec(line) ?? []
        if (heading !== undefined) {
          file = heading.replace(/ \([\d.]+ ?(m?s|MB)[^()]*\)$/, "")
          suites = []
        } else if (file !== undefined && failure !== undefined) {
          suites = undefined
          if (failure === "Test suite failed to run") tally.broken.push(file)
          else if (failure !== "Console") failed.add(`${file} > ${failure.replaceAll(" › ", " > ")}`)
        } else if (suites && indent !== undefined) {
          suites.splice(indent.length / 2 - 1)
          if (!/^[✓✕○✎] /.test(text)) suites.push(text)
          else if (text.startsWith("✓")) {
            tally.passedNames.push([file, ...suites, text.slice(2).replace(/ \([\d.]+ ?m?s\)$/, "")].join(" > "))
          }
        } else suites = undefined
      }
      const failedFiles = countOf(lines.at(-1) ?? "", "failed")
      const counts = {
        passed: countOf(end, "passed"),
        failed: countOf(end, "failed"),
        skippedNames: unnamedSkips(countOf(end, "skipped")),
      }
      if (failedFiles > counts.failed && tally.broken.length === 0) tally.broken.push("a test file")
      return { ...tally, ...counts, failedNames: [...failed] }
    }),
}
