import type { Runner } from "./runner.js"
import { countOf, emptyTally, indexesOf, readRuns, unnamedSkips } from "./tally.js"

const outcome = String.raw`\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)`
/** A run's last line. With -q it has no rule around it. */
export const pytestTotals: RegExp = new RegExp(
  String.raw`^(?:=+ )?(?:no tests ran|${outcome}(?:, \d+ [a-z ]+)*) in \d+\.\d+s(?: \(\S+\))?(?: =+)?$`,
)
const sign =
  /^(=+ (test session starts|short test summary info) =+$|ImportError while loading conftest |ERROR: file or directory not found: )/

/** The name at the start of "name - message", where a test's parameters can hold " - " too. */
const nameIn = (text: string, known: ReadonlyMap<string, boolean>): string => {
  const candidates = [...[...text.matchAll(/ - /g)].slice(0, 20).map(({ index }) => text.slice(0, index)), text]
  return (
    candidates.find((name) => known.has(name)) ??
    candidates.find((name) => !name.includes("[") || name.endsWith("]")) ??
    text
  )
}

/** The summary may cut a failure's message, so it is read under its heading, which names no file. */
const unexpectedPassesIn = (lines: ReadonlyArray<string>, failed: ReadonlyArray<string>): ReadonlyArray<string> => {
  const headings = indexesOf(lines, /^\[XPASS\(strict\)\]/).map((at) => /^_+ (.*) _+$/.exec(lines[at - 1] ?? "")?.[1])
  const headingOf = (name: string) => name.split("::").slice(1).join(".")
  return [...Map.groupBy(failed, headingOf)].flatMap(([heading, names]) =>
    headings.filter((one) => one === heading).length === names.length ? names : [],
  )
}

export const pytest: Runner = {
  coverageShortfall: /\bFAIL Required test coverage of .* not reached|\bCoverage failure: total of /,
  // Either one gives the names, and a command's own -q or -r undoes only one of them.
  environment: (inherited) => ({ PYTEST_ADDOPTS: `${inherited.PYTEST_ADDOPTS ?? ""} -v -rfEp`.trim() }),
  read: (output) =>
    readRuns(output, pytestTotals, ({ lines, end }) => {
      if (end === undefined && !lines.some((line) => sign.test(line))) return undefined
      if (end === undefined && lines.some((line) => /^(=+ )?(\d+(\/\d+)? tests?|no tests) collected/.test(line)))
        return undefined
      const tally = emptyTally()
      const results = new Map<string, boolean>()
      const reportedPassed = new Set<string>()
      const record = (name: string, word: string) => {
        // A test that passes can still fail in a subtest or in its teardown.
        results.set(name, word === "PASSED" && results.get(name) !== false)
        if (word === "PASSED") reportedPassed.add(name)
      }
      let inSummary = false
      for (const line of lines) {
        if (line.startsWith("=")) inSummary = line.includes(" short test summary info ")
        const progress = /^([^\s:]+\.\w+::.*) (PASSED|FAILED|ERROR)(?: +\[[ \d%/]+\])?$/.exec(line)
        const summary = inSummary ? /^(PASSED|FAILED|ERROR|SUBFAILED)(?:[[(].*?[\])])? (\S.*)$/.exec(line) : null
        const skipped = /^([^\s:]+\.\w+::.*?) SKIPPED\b/.exec(line)?.[1]
        if (skipped) tally.skippedNames.push(skipped)
        const conftest = /^ImportError while loading conftest '(.*)'/.exec(line)?.[1]
        if (summary) {
          const [, word = "", text = ""] = summary
          const name = word === "PASSED" ? text : nameIn(text, results)
          if (name.includes("::")) record(name, word)
          else tally.broken.push(name)
        } else if (progress) record(progress[1]?.replace(/ <- \S+$/, "") ?? "", progress[2] ?? "")
        else if (conftest !== undefined) tally.broken.push(conftest)
        else if (/^(INTERNALERROR> |!+ _pytest\.outcomes\.Exit)/.test(line))
          tally.broken.push("an error outside any test")
      }
      const named = (passed: boolean) => [...results.keys()].filter((name) => results.get(name) === passed)
      const [passedNames, failedNames] = [named(true), named(false)]
      const totals = end ?? ""
      const failures = countOf(totals, "failed") + countOf(totals, "errors?") - tally.broken.length
      // The totals count a test once for each way in which it failed, so the names are better when all are there.
      const allNamed = reportedPassed.size >= countOf(totals, "passed") && (failures <= 0 || failedNames.length > 0)
      const isWhole = allNamed && (end === undefined || lines.some((line) => sign.test(line)))
      const unexpectedPasses = unexpectedPassesIn(lines, failedNames)
      // A file that is skipped whole is only counted, and with -q so is every skip.
      tally.skippedNames.push(...unnamedSkips(Math.max(countOf(totals, "skipped") - tally.skippedNames.length, 0)))
      return {
        ...tally,
        ...(unexpectedPasses.length > 0 && { unexpectedPasses }),
        passedNames,
        failedNames,
        passed: isWhole ? passedNames.length : countOf(totals, "passed"),
        failed: isWhole ? failedNames.length : Math.max(failures, failedNames.length),
      }
    }),
}
