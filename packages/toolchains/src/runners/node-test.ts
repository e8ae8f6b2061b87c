import type { Runner, TestReport } from "./runner.js"
import { addName, countedByName, emptyTally, sum } from "./tally.js"
import { isNodes } from "./tap.js"
import type { TapDocument, TapPoint } from "./tap-documents.js"

interface Result {
  readonly path: ReadonlyArray<string>
  readonly outcome: TapPoint["outcome"]
  /** The spec reporter prints a suite as it prints a test, so there a result with children is only a `parent`. */
  readonly kind: "test" | "suite" | "parent"
  readonly throughChildren: boolean
}

interface Totals {
  readonly passed: number
  readonly failed: number
}

const totalsAt = (lines: ReadonlyArray<string>, index: number, mark: string): Totals | undefined => {
  if (!lines[index]?.startsWith(`${mark} tests `)) return undefined
  const block = lines.slice(index + 1, index + 5).join("\n")
  const found = /^. suites \d+\n. pass (\d+)\n. fail (\d+)\n. cancelled (\d+)$/.exec(block)
  if (!found) return undefined
  return { passed: Number(found[1]), failed: Number(found[2]) + Number(found[3]) }
}

const script = /\.[cm]?[jt]sx?$/

/** Node reports a file in place of its tests when it ran none, and only the name tells it from a test. */
const isFile = ({ path: [name = "", child], kind }: Result): boolean =>
  kind === "test" &&
  child === undefined &&
  script.test(name) &&
  (!name.includes(" ") || /^(\S*\/)?tests?\/|\.test\.\w+$/.test(name))

/** Node runs files with these names unasked. */
const foundByName = /(^|\/)(test|test-[^/]*|[^/]*-test)\.\w+$/

const report = (all: ReadonlyArray<Result>, totals: Totals | undefined, notFiles: ReadonlySet<string>): TestReport => {
  const tally = emptyTally()
  const results = all.flatMap((one) => (one.outcome === "skip" ? [] : [{ ...one, passed: one.outcome === "pass" }]))
  tally.skippedNames.push(...all.flatMap(({ path, outcome }) => (outcome === "skip" ? [path.join(" > ")] : [])))
  const plainTests = results.filter(({ kind }) => kind === "test").length
  const parentsAreTests = totals !== undefined && plainTests < totals.passed + totals.failed
  let failedFiles = 0
  for (const result of results) {
    const name = result.path.join(" > ")
    if (isFile(result) && !(notFiles.has(name) && !foundByName.test(name))) {
      const files = result.passed ? tally.hollow : tally.broken
      files.push(name)
      if (!result.passed) failedFiles++
    } else if (result.kind === "test" || (result.kind === "parent" && parentsAreTests)) {
      addName(tally, name, result.passed)
    } else if (!result.passed && !result.throughChildren) tally.broken.push(name)
  }
  if (!totals) return countedByName(tally)
  tally.passed = Math.max(0, totals.passed - tally.hollow.length)
  tally.failed = Math.max(0, totals.failed - failedFiles)
  // What looked like tests in the spec reporter's output were suites with nothing in them.
  if (tally.passed === 0) tally.passedNames.length = 0
  if (tally.failed === 0) for (const suite of tally.failedNames.splice(0)) tally.broken.push(suite)
  return tally
}

const readTap = ({ lines, points }: TapDocument, notFiles: ReadonlySet<string>): TestReport => {
  const results = points.map(
    ({ path, outcome, fields }): Result => ({
      path,
      outcome,
      kind: fields.type === "suite" ? "suite" : "test",
      throughChildren: fields.failureType === "subtestsFailed",
    }),
  )
  return report(
    results,
    totalsAt(
      lines,
      lines.findLastIndex((line) => line.startsWith("# tests ")),
      "#",
    ),
    notFiles,
  )
}

const readSpec = (lines: ReadonlyArray<string>, notFiles: ReadonlySet<string>): ReadonlyArray<TestReport> => {
  const reports: Array<TestReport> = []
  const open: Array<string> = []
  let results: Array<Result> = []
  for (const [index, line] of lines.entries()) {
    const totals = totalsAt(lines, index, "ℹ")
    if (totals) {
      reports.push(report(results, totals, notFiles))
      results = []
      open.length = 0
    }
    const [, indent = "", mark, text = ""] = /^( *)([▶✔✖⚠﹣]) (.*)$/.exec(line) ?? []
    const depth = indent.length / 2
    // Failures are listed again after the totals, each under its place.
    if (mark === undefined || depth > open.length || lines[index - 1]?.startsWith("test at ")) continue
    const [, name = text, directive] = /^(.*) \([\d.]+ms\)( # .*)?$/.exec(text) ?? []
    if (name === text && mark === "▶") open.splice(depth, open.length, name)
    if (name === text && (mark !== "✖" || /^failing tests:$| # /.test(text))) continue
    const isParent = open[depth] === name
    const path = [...open.slice(0, depth), name]
    open.length = Math.min(open.length, Math.floor(depth))
    if (directive === undefined && mark !== "✔" && mark !== "✖") continue
    results.push({
      path,
      outcome: directive !== undefined ? "skip" : mark === "✔" ? "pass" : "fail",
      kind: isParent ? "parent" : "test",
      throughChildren: isParent,
    })
  }
  return reports
}

const declaration = /(?<![.\w])(test|it|describe|suite)(\.\w+)?\s*\(/

export const nodeTest: Runner = {
  isOneTest: (path, content) =>
    script.test(path) &&
    /\b(assert|throw)\b/.test(content) &&
    !content.includes("node:test") &&
    !declaration.test(content),
  declaresTests: (path, content) => script.test(path) && content.includes("node:test") && declaration.test(content),
  read: (lines, { notFiles, tap }) => {
    const notFound = lines.some((line) => /^Could not find '.*'$/.test(line))
    return sum([
      ...tap.filter(isNodes).map((one) => readTap(one, notFiles)),
      ...readSpec(lines, notFiles),
      ...(notFound ? [emptyTally()] : []),
    ])
  },
}
