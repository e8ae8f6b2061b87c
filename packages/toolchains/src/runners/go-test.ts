import { Option, Schema } from "effect"
import type { Runner } from "./runner.js"
import { addName, countedByName, emptyTally, readRuns } from "./tally.js"

const ending =
  /^(ok {2}|FAIL|\? {3})\t(\S+)(?:\t(?:[\d.]+s|\(cached\)|\[no test files\])| \[(?:build|setup) failed\])|^no packages to test$/

const decodeEvent = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ Package: Schema.String, Output: Schema.String })),
)

/** What `go test -json` wraps, one package after another. */
const unwrapped = (output: ReadonlyArray<string>): ReadonlyArray<string> => {
  const packages = new Map<string, string>()
  for (const line of output.filter((line) => /^\{"Time":"[^"]*","Action":"output",/.test(line))) {
    const event = Option.getOrUndefined(decodeEvent(line))
    if (event) packages.set(event.Package, (packages.get(event.Package) ?? "") + event.Output)
  }
  return [...packages.values()].join("").split("\n")
}

/**
 * A command can set its own GOFLAGS, or cut the output. Then a bare "ok" says no more than the exit code does, and the
 * failures are all the names there are.
 */
const isTerse = (lines: ReadonlyArray<string>): boolean =>
  !lines.some((line) => /^(=== RUN |PASS$)/.test(line)) &&
  lines.some((line) => /^(--- FAIL: |ok {2}\t(?!.*\[no tests to run\]$))/.test(line))

export const goTest: Runner = {
  // Plain -v would also make every `go build` talkative.
  environment: (inherited) => ({ GOFLAGS: `${inherited.GOFLAGS ?? ""} -test.v`.trim() }),
  read: (output) => {
    const all = output.concat(unwrapped(output))
    if (isTerse(all)) return undefined
    return readRuns(all, ending, ({ lines, end }) => {
      if (end === undefined) return undefined
      const [, status, name = ""] = ending.exec(end) ?? []
      const tally = emptyTally()
      if (status === undefined || status.startsWith("?") || end.endsWith("[no tests to run]")) return tally
      let results = 0
      for (const line of lines) {
        // Not anchored, since a test's own output need not end its line.
        const [, word, test] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? []
        if (word !== undefined) results++
        if (word === "SKIP") tally.skippedNames.push(`${name} > ${test}`)
        if (word === "PASS" || word === "FAIL") addName(tally, `${name} > ${test}`, word === "PASS")
      }
      // A binary that ran to its end says so itself. Go prints "ok" even for one that exited 0 on the way.
      const finished = lines.includes(status === "FAIL" ? "FAIL" : "PASS")
      if (status === "FAIL" && !(finished && tally.failedNames.length > 0)) tally.broken.push(name)
      if (status !== "FAIL" && !finished) tally.hollow.push(name)
      // The names were cut off or never asked for, but at least one test ran.
      return status !== "FAIL" && finished && results === 0 ? { ...tally, passed: 1 } : countedByName(tally)
    })
  },
}
