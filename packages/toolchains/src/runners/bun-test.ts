import type { Runner } from "./runner.js"
import { addName, countedByName, countOf, emptyTally, indexesOf, readRuns, type Segment, sum } from "./tally.js"

const ending =
  /^(Ran \d+ tests? across \d+ files?\.|error: regex ".*" matched 0 tests|No tests found!$|The following filters did not match any test files|Test filter ".*" had no matches|error: 0 test files matching)/

const readRun = ({ lines, end }: Segment, hasHeading: boolean) => {
  const tally = emptyTally()
  let file: string | undefined
  let hookFailures = 0
  for (const [index, line] of lines.entries()) {
    // A long run lists its skipped and failed tests again.
    if (/^\d+ tests? (failed|skipped|todo):$/.test(line)) break
    if (!lines[index - 1]) file = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/.exec(line)?.[1] ?? file
    if (line === "# Unhandled error between tests") tally.broken.push(file ?? "an error outside any test")
    const skipped = /^(?:\(skip\)|») (.*)$/.exec(line)?.[1]
    if (skipped) tally.skippedNames.push(`${file} > ${skipped}`)
    const [, mark, text = ""] = /^(\(pass\)|\(fail\)|✓|✗) (.*)$/.exec(line) ?? []
    if (mark === undefined || file === undefined) continue
    const name = text.replace(/( \(attempt \d+\))?( \[[\d.]+m?s\])?$/, "")
    const passed = mark === "(pass)" || mark === "✓"
    if (passed || !name.endsWith("(unnamed)")) addName(tally, `${file} > ${name}`, passed)
    else {
      hookFailures++
      tally.broken.push(file)
    }
  }
  if (end === undefined) {
    // No totals: the process ended inside this file.
    if (file !== undefined) tally.hollow.push(file)
    return hasHeading ? countedByName(tally) : undefined
  }
  const totals = lines
    .slice(-10)
    .filter((line) => /^ *\d+ (pass|fail|errors?)$/.test(line))
    .join()
  const failed = countOf(totals, "fail") - countOf(totals, "errors?") - hookFailures
  if (countOf(totals, "errors?") > 0 && tally.broken.length === 0) tally.broken.push("an error outside any test")
  const passed = Math.max(countOf(totals, "pass"), tally.passedNames.length)
  return { ...tally, passed, failed: Math.max(failed, tally.failedNames.length) }
}

export const bunTest: Runner = {
  // Bun names only the failures when it believes that an agent is reading.
  environment: (inherited) => (inherited.CLAUDECODE || inherited.REPL_ID || inherited.AGENT ? { AGENT: "0" } : {}),
  read: (output) => {
    const starts = [0, ...indexesOf(output, /^bun test v\d/)]
    return sum(
      starts.flatMap((start, at) => {
        let runs = 0
        return (
          readRuns(output.slice(start, starts[at + 1]), ending, (run) => readRun(run, at > 0 && runs++ === 0)) ?? []
        )
      }),
    )
  },
}
