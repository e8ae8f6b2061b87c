import type { Runner, TestReport } from "./runner.js"
import { addName, countedByName, countOf, emptyTally, sum, type Tally } from "./tally.js"

/** One test binary that has not printed its totals yet. */
interface Binary {
  readonly target: string
  readonly tally: Tally
  /** The test whose own output stands between its name and its result. */
  running?: string | undefined
  inFailures?: boolean
}

const stable = (name: string): string =>
  name.replace(/ \(line \d+\)| - (should panic|compile fail|compile)$/g, "").replace(/ -$/, "")

const readLine = (binary: Binary, line: string): void => {
  if (line === "failures:" || line === "successes:") {
    // The last such list has every failure, even under -q.
    binary.inFailures = line === "failures:"
    if (binary.inFailures) binary.tally.failedNames.length = 0
  } else if (binary.inFailures === undefined) {
    const [, name = binary.running, rest = line] = /^test (\S.*?) \.\.\.(?: (.*))?$/.exec(line) ?? []
    const isResult = /^(ok|FAILED)$/.test(rest)
    if (name !== undefined && isResult) addName(binary.tally, stable(name), rest === "ok")
    if (name !== undefined && rest.startsWith("ignored")) binary.tally.skippedNames.push(stable(name))
    binary.running = isResult || rest.startsWith("ignored") ? undefined : name
  } else if (binary.inFailures && /^ {4}\S/.test(line)) binary.tally.failedNames.push(stable(line.trim()))
}

export const cargoTest: Runner = {
  read: (output) => {
    const reports: Array<TestReport> = []
    const uncompiled: Array<string> = []
    let target = "a test binary"
    let binary: Binary | undefined
    /** A binary that ends before its totals left tests unrun, though cargo is content if it exits 0. */
    const endEarly = () => {
      if (binary) reports.push({ ...countedByName(binary.tally), broken: [binary.target] })
      binary = undefined
    }
    for (const line of output) {
      const next = /(?: {5}Running (?:unittests )?(\S+) \(\S+\)| {3}(Doc-tests \S+))$/.exec(line)
      const crate = /^error: could not compile (`\S+`(?: \(.*?\))?)/.exec(line)?.[1]
      if (next) target = next[1] ?? next[2] ?? target
      if (/^running \d+ tests?$/.test(line)) {
        endEarly()
        binary = { target, tally: emptyTally() }
      } else if (/^test result: (ok|FAILED)\. \d+ passed; \d+ failed;/.test(line)) {
        reports.push({
          ...(binary?.tally ?? emptyTally()),
          passed: countOf(line, "passed"),
          failed: countOf(line, "failed"),
        })
        binary = undefined
      } else if (line.startsWith("error: no test target ")) reports.push(emptyTally())
      else if (crate !== undefined) uncompiled.push(crate.replaceAll("`", ""))
      else if (binary) readLine(binary, line)
    }
    // Other programs can say "running 3 tests" too.
    if (reports.length > 0 || target !== "a test binary") endEarly()
    // A build or clippy fails in the same words, so they alone are no sign of a test run.
    if (uncompiled.length > 0 && reports.length > 0) reports.push({ ...emptyTally(), broken: uncompiled })
    return sum(reports)
  },
}
